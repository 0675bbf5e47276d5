# shellcheck shell=bash disable=SC2154
# Prints $FILE in base64, after a colon that sets it apart from whatever a login script printed.
printf :
[ ! -e "$FILE" ] || base64 -w0 "$FILE"
