# shellcheck shell=bash disable=SC2154
# Replaces $FILE whole with what comes, in base64, on standard input. A link stays a link.
set -e
file=$(readlink -m "$FILE")
mkdir -p "${file%/*}"
# apt and the loader pass over a name that ends in a tilde.
base64 -d | install -m "$MODE" /dev/stdin "$file.new~"
sync "$file.new~"
mv "$file.new~" "$file"
