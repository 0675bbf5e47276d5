# shellcheck shell=bash disable=SC2154
mkdir -p "$STAGE"
owners_folder -m 700 "$SCRATCH"
[ -z "$GIT" ] || fetch_source "$GIT" "$REVISION" "$STAGE/source" "$KEY"
