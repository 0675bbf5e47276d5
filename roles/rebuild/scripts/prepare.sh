# shellcheck shell=bash disable=SC2154
# The tools are marked as automatic, so that they go with the next release change or an uninstall.
lacking=()
for name in "${TOOLS[@]}"; do installed "$name" || lacking+=("$name"); done
[ ${#lacking[@]} != 0 ] || exit 0
finish_dpkg
refresh_lists
record_additions "${lacking[@]}"
apt_get install --no-remove "${lacking[@]}"
apt-mark auto "${lacking[@]}"
rm -rf "$ARCHIVES"
