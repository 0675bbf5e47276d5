# shellcheck shell=bash disable=SC2154
# Switches back to the venv that an upgrade kept, if the same inputs made it.
for stage in "$BUILDS/$NAME".*; do
    [ -e "$stage/kept" ] && [ "$(readlink "$LINK")" != "$stage/venv" ] &&
        grep -qxF "environment $NAME $SIGNATURE" "$stage/entries" || continue
    ln -sfn "$stage/venv" "$stage/link"
    mv -T "$stage/link" "$LINK"
    for kind in environment distributions commit "owner environment"; do forget "$kind" "$NAME"; done
    cat "$stage/entries" >>"$LEDGER"
    echo revived
    break
done
