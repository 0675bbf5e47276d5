# shellcheck shell=bash disable=SC2154
current=rocmfleet/$NAME:current
id_of() { docker image inspect --format '{{.Id}}' "$1" 2>/dev/null || true; }
earlier=$(id_of "$current")

if [ -z "$TEXTS" ]; then
    docker tag "rocmfleet/$NAME:base" "$current"
else
    unpack_texts "$TEXTS" "$STAGE/pip"
    inputs=$({ echo "$INPUTS $(id_of "rocmfleet/$NAME:base")"; cat "$STAGE/commits" 2>/dev/null || true; } | sha256sum | cut -c-32)
    built=$(docker image inspect --format '{{index .Config.Labels "rocmfleet.inputs"}}' "$current" 2>/dev/null || true)
    if [ "$built" != "$inputs" ]; then
        printf '%s\n' scratch commits >"$STAGE/.dockerignore"
        # Docker takes these values from the environment, and keeps a proxy's out of the image.
        passed=()
        for entry in "${network[@]}"; do passed+=("--build-arg=${entry%%=*}"); done
        [ ! -f "$CA" ] || as_owner cp "$PIP_CERT" "$STAGE/pip/ca.crt"
        # The host's network, so that pip reaches whatever the host can.
        PIP_CERT=/opt/rocmfleet-pip/ca.crt docker build --force-rm --network host "${passed[@]}" --label "rocmfleet.inputs=$inputs" \
            --file "$STAGE/pip/Dockerfile" --tag "$current" "$STAGE" ||
            fail "The build failed, for the reason in the log. The earlier image, if any, is still in use."
    fi
fi
[ -z "$WORKS_IN_COPY" ] || update_working_copy

for kind in container "owner container"; do forget "$kind" "$NAME"; done
record owner container "$NAME" "$OWNER"
record_commits
record container "$NAME" "$SIGNATURE" "$(id_of "$current")"
# Only an image of our own making that no name and no container holds any more.
if [ -n "$earlier" ] && [ "$(docker image inspect --format '{{len .RepoTags}}{{len .RepoDigests}}' "$earlier")" = 00 ]; then
    docker rmi "$earlier" >/dev/null 2>&1 || true
fi
