# shellcheck shell=bash disable=SC2154
# Comments out $NUMBERS of $FILE with $MARK, which is how uninstall finds them again.
echo "$DIGEST  $FILE" | sha256sum --check --status || fail "$FILE changed since the probe. Run again."
backups=/var/backups/rocmfleet
mkdir -p $backups
cp -pL --backup=numbered "$FILE" $backups/
edits=()
for line in $NUMBERS; do edits+=(-e "${line}s/^/$MARK/"); done
sed -i --follow-symlinks "${edits[@]}" "$FILE"
