# shellcheck shell=bash disable=SC2154
# Puts the key at $URL into $KEYRING if it has one of $FINGERPRINTS. No other key in the file gets in.
ensure_packages ca-certificates gnupg
download_file "$URL" "$work/key"
offered=$(fingerprints_in "$work/key") || fail "$URL is not an OpenPGP key."
offline_gpg --import "$work/key"
offline_gpg --export "${FINGERPRINTS[@]}" >"$work/keyring"
[ -s "$work/keyring" ] ||
    fail "$URL has the fingerprint ${offered//$'\n'/ }, not ${FINGERPRINTS[*]}." \
        "If AMD has announced a new key, name it in rocm_signing_keys."
list_keys "$work/keyring" | grep '^pub:[^er]' >/dev/null ||
    fail "The key at $URL has expired or is revoked. Check the host's clock, or wait for AMD to renew it."
install -D -m 644 "$work/keyring" "$KEYRING"
