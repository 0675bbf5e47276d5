# shellcheck shell=bash disable=SC2154
# Downloads every package from a trial copy of the new sources. If that fails, the host's own
# sources still match what it has installed.
trial=$work/etc
mkdir -p "$trial/apt/sources.list.d" "$trial/apt/preferences.d"
touch "$trial/apt/sources.list"
for file in /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/preferences.d/*; do
    [ ! -f "$file" ] || cp "$file" "$work$file"
done
for index in "${!OTHER_FILES[@]}"; do
    for line in ${OTHER_LINES[index]}; do sed -i "${line}s/^/#/" "$work${OTHER_FILES[index]}"; done
done
echo "$SOURCES" >"$trial/apt/sources.list.d/rocmfleet.list"
echo "$PINS" >"$trial/apt/preferences.d/rocmfleet"
# shellcheck disable=SC2034
apt_options=(
    -o Dir::Etc::sourcelist="$trial/apt/sources.list"
    -o Dir::Etc::sourceparts="$trial/apt/sources.list.d"
    -o Dir::Etc::preferencesparts="$trial/apt/preferences.d"
)

installer=()
if [ -n "$INSTALLER_URL" ]; then
    installer=("$ARCHIVES/${INSTALLER_URL##*/}")
    rm -f "${installer[0]}"
    download_file "$INSTALLER_URL" "${installer[0]}"
    # The package is not signed, and apt will trust whatever keys it brings.
    dpkg-deb -x "${installer[0]}" "$work/installer"
    while read -r file; do
        for fingerprint in $(fingerprints_in "$file"); do
            contains "$fingerprint" "${FINGERPRINTS[@]}" ||
                fail "$INSTALLER_URL brings the key $fingerprint, not ${FINGERPRINTS[*]}." \
                    "Set rocm_method to apt, or name that key in rocm_signing_keys."
        done
    done < <(find "$work/installer" -type f \( -name '*.gpg' -o -name '*.asc' \))
fi

finish_dpkg
# The lists of the sources in use stay, and the new ones are ready for the install.
refresh_lists --no-list-cleanup
finish_own_install
plan_removal
plan_support
download_packages "${installer[@]}"
drop_unbuilt_driver
