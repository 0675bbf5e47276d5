# shellcheck shell=bash disable=SC2154
# The project's working copy is people's own work, and stays.
for stage in "$ENVIRONMENTS/.builds/$NAME".*; do
    [[ -e $stage/kept && -z $FOR_GOOD ]] || rm -rf "$stage"
done
[ ! -L "$ENVIRONMENTS/$NAME" ] || rm "$ENVIRONMENTS/$NAME"
rmdir "$ENVIRONMENTS/.builds" "$ENVIRONMENTS" "$PROJECTS/$NAME" "$PROJECTS" 2>/dev/null || true
for kind in environment distributions commit "owner environment"; do forget "$kind" "$NAME"; done
