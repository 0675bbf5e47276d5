# shellcheck shell=bash disable=SC2154
for found in "${ADOPTED[@]}"; do record adopted "$found"; done
for release in "${REPLACING[@]}"; do record replacing "$release"; done
for entry in "${ENTRIES[@]}"; do
    forget "${entry%% *}"
    record "$entry"
done
