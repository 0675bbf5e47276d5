# shellcheck shell=bash disable=SC2154
for entry in "${ENTRIES[@]}"; do
    forget "${entry%% *}"
    record "$entry"
done
