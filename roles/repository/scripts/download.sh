# shellcheck shell=bash disable=SC2154
# Downloads every package through a trial copy of the new sources and keys. If that fails, the
# host's own still match what it has installed.
trial=$work/etc
keys=$work/keys

copy_sources() {
    local file index line
    mkdir -p "$trial/apt/sources.list.d" "$trial/apt/preferences.d" "$keys"
    # apt reads keys as a user of its own.
    chmod 711 "$work"
    touch "$trial/apt/sources.list"
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/preferences.d/*; do
        [ ! -f "$file" ] || install -m 600 "$file" "$work$file"
    done
    for index in "${!OTHER_FILES[@]}"; do
        for line in ${OTHER_LINES[index]}; do sed -i "${line}s/^/#/" "$work${OTHER_FILES[index]}"; done
    done
    : >"$trial/apt/sources.list.d/rocmfleet.list"
    apt_options=(
        -o Dir::Etc::sourcelist="$trial/apt/sources.list"
        -o Dir::Etc::sourceparts="$trial/apt/sources.list.d"
        -o Dir::Etc::preferencesparts="$trial/apt/preferences.d"
    )
}

# Usage: URL KEYRING FINGERPRINT... No other key in the file gets in.
fetch_key() {
    local offered new=$keys/${2##*/}
    download_file "$1" "$new.offered"
    offered=$(fingerprints_in "$new.offered") || fail "$1 is not an OpenPGP key."
    offline_gpg --import "$new.offered"
    offline_gpg --export "${@:3}" >"$new"
    [ -s "$new" ] ||
        fail "$1 has the fingerprint ${offered//$'\n'/ }, not ${*:3}." \
            "If AMD has announced a new key, name it in rocm_signing_keys. [key-unknown]"
    list_keys "$new" | grep '^pub:[^er]' >/dev/null ||
        fail "The key at $1 has expired. Check the host's clock, or wait for AMD to renew it. [key-expired]"
    SOURCES=${SOURCES//"signed-by=$2"/signed-by=$new}
}

fetch_installer() {
    local file fingerprint
    installer=("$ARCHIVES/${INSTALLER_URL##*/}")
    rm -f "${installer[0]}"
    download_file "$INSTALLER_URL" "${installer[0]}"
    # The package is not signed, and apt will trust whatever keys it brings.
    dpkg-deb -x "${installer[0]}" "$work/installer"
    while read -r file; do
        for fingerprint in $(fingerprints_in "$file"); do
            contains "$fingerprint" "${FINGERPRINTS[@]}" ||
                fail "$INSTALLER_URL brings the key $fingerprint, not ${FINGERPRINTS[*]}." \
                    "Set rocm_method to apt, or name that key in rocm_signing_keys. [key-unknown]"
        done
    done < <(find "$work/installer" -type f \( -name '*.gpg' -o -name '*.asc' \))
}

# apt only warns of a repository that fails, and goes on with its old list or with none.
require_answers() {
    local address
    for address in "${ADDRESSES[@]}"; do
        grep -E '^(E|W|Err):' "$work/update" | grep -F "$address" | grep -vE 'legacy|multiple times' \
            >"$work/complaints" || continue
        explain_download "$work/update" "$address did not answer as it should. Nothing was removed."
    done
}

copy_sources
[ ${#KEYS[@]} = 0 ] || ensure_packages ca-certificates gnupg
# shellcheck disable=SC2086
for key in "${KEYS[@]}"; do fetch_key $key; done
echo "$SOURCES" >"$trial/apt/sources.list.d/rocmfleet.list"
echo "$PINS" >"$trial/apt/preferences.d/rocmfleet"
installer=()
[ -z "$INSTALLER_URL" ] || fetch_installer

# The lists of the sources in use stay, and the new ones are ready for the install.
refresh_lists --no-list-cleanup
require_answers
finish_installs
plan_removal
plan_support
require_room "${installer[@]}"
download_packages "${installer[@]}"
drop_unbuilt_driver
for key in "$keys"/*.gpg; do install -D -m 644 "$key" "/etc/apt/keyrings/${key##*/}"; done
