# shellcheck shell=bash disable=SC2154
# A tag is resolved once. From then on the digest in the ledger is what is pulled.
timeout 60 docker info >/dev/null || fail "Docker does not answer. Start it: systemctl start docker"

# Docker's daemon reads its proxy and its CAs only as it starts.
drop_in=/etc/systemd/system/docker.service.d/rocmfleet.conf
wanted=$([ ${#network[@]} = 0 ] || cat "$PROXY_FILE" "$CA" /dev/null 2>/dev/null | sha256sum | cut -c-16 || true)
if [ "$wanted" != "$(recorded docker-network)" ]; then
    ! docker ps --format '{{.Names}}' | grep -v '^rocmfleet-' ||
        fail "Docker has to restart for rocm_proxy or rocm_ca_file, which would stop the containers in the log. Stop them first. [docker-in-use]"
    printf '[Service]\nEnvironmentFile=-%s\n' "$PROXY_FILE" | install -D -m 644 /dev/stdin $drop_in
    systemctl daemon-reload
    systemctl restart docker
    forget docker-network
    [ -z "$wanted" ] || record docker-network "$wanted"
fi

pinned=$([ -n "$REFRESH" ] || recorded image "$NAME" "$IMAGE")
if [ -n "$pinned" ]; then
    docker image inspect "$pinned" >/dev/null 2>&1 || docker pull "$pinned" ||
        fail "$pinned is gone. Run with --data rocm_refresh=true to take today's $IMAGE."
else
    # An image that was made on this host is in no registry, and has only its id.
    docker pull "$IMAGE" || { [ -z "$REFRESH" ] && docker image inspect "$IMAGE" >/dev/null 2>&1; } ||
        [ "$(docker image inspect --format '{{len .RepoDigests}}' "$IMAGE" 2>/dev/null)" = 0 ] ||
        fail "Could not pull $IMAGE. Check the name, and that the host reaches its registry."
    pinned=$(docker image inspect --format '{{if .RepoDigests}}{{index .RepoDigests 0}}{{else}}{{.Id}}{{end}}' "$IMAGE")
    forget image "$NAME"
    record image "$NAME" "$IMAGE" "$pinned"
fi
docker tag "$pinned" "rocmfleet/$NAME:base"
timeout 300 docker run --rm --network none --entrypoint sh "$pinned" -c "$SURVEY" >"$work/survey" || true
forget image-rocm "$NAME"
rocm=$(awk '$2 == "rocm" && $3 ~ /^[0-9.]+$/ { print $3; exit }' "$work/survey")
[ -z "$rocm" ] || record image-rocm "$NAME" "$rocm"
echo "survey user $(docker image inspect --format '{{.Config.User}}' "$pinned" | tr -cd 'A-Za-z0-9_:.-')"
tail -n 30 "$work/survey"
