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
    # shellcheck disable=SC2034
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
    use_key "$2"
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

# Usage: KEYRING
use_key() { SOURCES=${SOURCES//"signed-by=$1"/signed-by=$keys/${1##*/}}; }

# The lists, packages and keys from before an upgrade, with which apt needs no network.
restore_kept() {
    local file key keyring lacking=()
    for file in "$KEPT"/lists/*; do cp -p "$file" /var/lib/apt/lists; done
    for file in "$KEPT"/debs/*; do ln -f "$file" "$ARCHIVES" 2>/dev/null || cp "$file" "$ARCHIVES"; done
    for key in "${KEYS[@]}"; do
        read -r _ keyring _ <<<"$key"
        if cp "$KEPT/keys/${keyring##*/}" "$keys" 2>/dev/null; then use_key "$keyring"; else lacking+=("$key"); fi
    done
    KEYS=("${lacking[@]}")
}

have_all_packages() {
    plan_removal
    plan_support
    install_as_if_gone --download-only --no-download >/dev/null 2>&1 || { rm -f "$work"/{status,pkgcache} && false; }
}

copy_sources
[ -z "$KEPT" ] || restore_kept
[ ${#KEYS[@]} = 0 ] || ensure_packages ca-certificates gpg
# shellcheck disable=SC2086
for key in "${KEYS[@]}"; do fetch_key $key; done
echo "$SOURCES" >"$trial/apt/sources.list.d/rocmfleet.list"
echo "$PINS" >"$trial/apt/preferences.d/rocmfleet"
installer=()
[ -z "$INSTALLER_URL" ] || fetch_installer

if [ -z "$KEPT" ] || [ -n "$INSTALLER_URL" ] || ! { finish_installs && have_all_packages; }; then
    # The lists of the sources in use stay, and the new ones are ready for the install.
    refresh_lists --no-list-cleanup
    require_answers
    finish_installs
    plan_removal
    plan_support
    require_room "${installer[@]}"
    download_packages "${installer[@]}"
fi
drop_unbuilt_driver
for key in "$keys"/*.gpg; do install -D -m 644 "$key" "/etc/apt/keyrings/${key##*/}"; done
