# shellcheck shell=bash disable=SC2154
recorded member | while read -r group account; do
    # The admin may have removed the user or the membership since.
    gpasswd --delete "$account" "$group" || true
done
forget member
