# shellcheck shell=bash disable=SC2154
# As the owner, so that a link in the repository reads nothing that they could not.
if [ -f "$FILE" ]; then
    printf found:
    /sbin/runuser -u "$OWNER" -- head -c "$LIMIT" "$FILE" | base64 -w0
fi
echo
