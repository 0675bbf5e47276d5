# shellcheck shell=bash disable=SC2154
rm -f "$PROXY_FILE"
if [ -n "$TEXTS" ]; then
    at_exit+=("rm -f $TEXTS")
    tar -xOf "$TEXTS" | install -D -m 600 /dev/stdin "$PROXY_FILE"
else
    rmdir "${PROXY_FILE%/*}" 2>/dev/null || true
fi
