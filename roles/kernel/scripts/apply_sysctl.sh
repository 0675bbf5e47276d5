# shellcheck shell=bash disable=SC2154
sysctl -p "$FILE"
