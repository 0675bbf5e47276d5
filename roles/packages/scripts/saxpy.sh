# shellcheck shell=bash disable=SC2154
# Usage: SOURCE FLAGS TARGETS. Compiles and runs a HIP program, and leaves nothing behind.
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
printf '%s' "$1" >saxpy.cpp
# shellcheck disable=SC2086
timeout 200 hipcc $2 saxpy.cpp -o saxpy
# shellcheck disable=SC2086
timeout -k 5 60 ./saxpy $3
