# shellcheck shell=bash disable=SC2154
[ ! -f "$FILE" ] || sed -i --follow-symlinks "s/^$MARK//" "$FILE"
