# shellcheck shell=bash disable=SC2154
systemctl disable --now "${UNIT##*/}" || true
rm -f "$UNIT" "$TOKEN"
rmdir "${TOKEN%/*}" 2>/dev/null || true
systemctl daemon-reload
