# shellcheck shell=bash disable=SC2154
[ "$(readlink "$LINK")" = "$STAGE/venv" ] || rm -rf "$STAGE"
rmdir "${STAGE%/*}" "${LINK%/*}" 2>/dev/null || true
