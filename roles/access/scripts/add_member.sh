# shellcheck shell=bash disable=SC2154
# gpasswd, unlike usermod, takes directory accounts, and cannot drop a user's other groups.
for group in "${LACKING[@]}"; do
    record member "$group" "$ACCOUNT"
    gpasswd --add "$ACCOUNT" "$group"
done
