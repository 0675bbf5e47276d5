# shellcheck shell=bash disable=SC2154,SC2120
# apt, for the scripts that use it. APT_CONFIG reaches the apt-get inside amdgpu-install too.
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 APT_CONFIG=$work/apt.conf
# A cache of our own, since many images empty apt's after every dpkg run.
ARCHIVES=/var/cache/rocmfleet/archives
mkdir -p $ARCHIVES/partial
cat >"$APT_CONFIG" <<CONF
Dir::Cache::archives "$ARCHIVES";
DPkg::Lock::Timeout "$LOCK_WAIT";
Dpkg::Use-Pty "false";
Dpkg::Options { "--force-confdef"; "--force-confold"; };
Acquire::Retries "3";
Acquire::http::Timeout "60";
Acquire::https::Timeout "60";
APT::Get::allow-downgrades "true";
CONF
apt_options=()

apt_get() { apt-get -y -q -o APT::Get::AutomaticRemove=false "${apt_options[@]}" "$@"; }

# Someone else's broken source is no reason to stop; a broken one of ours fails the next step.
refresh_lists() {
    for _ in 1 2 3; do
        apt_get update "$@" 2>&1 | tee "$work/update" && return
        grep -q 'Could not get lock' "$work/update" || break
        wait_for_apt_lock
    done
    [ -z "$RUNS_INSTALLER" ] ||
        fail "amdgpu-install stops at any broken apt source. Mend the one in the log, or set rocm_method to apt. [source-broken]"
}

# Notes in the ledger what installing these would add. Fails if it would remove anything.
record_additions() {
    local name
    apt_get -s install --no-remove "$@" >"$work/simulation" || { cat "$work/simulation"; return 1; }
    for name in $(awk '$1 == "Inst" && $3 !~ /^\[/ { print $2 }' "$work/simulation"); do
        record package "$name"
    done
}

# Installs the OS's packages that the host lacks. They stay for good.
ensure_packages() {
    local name lacking=()
    for name; do installed "$name" || lacking+=("$name"); done
    [ ${#lacking[@]} != 0 ] || return 0
    finish_dpkg
    refresh_lists --no-list-cleanup
    install_beside_failures "${lacking[@]}"
}

# apt also retries whatever failed before, which may be just what is about to be removed.
install_beside_failures() {
    local name
    apt_get install --no-remove "$@" && return
    for name; do installed "$name" || return 1; done
}

# Usage: LOG WHAT. Fails with the cause, of which apt's last word is often only a consequence.
explain_download() {
    if grep -qiE 'certificate|handshake' "$1"; then
        fail "$2 Its TLS certificate is not trusted. Name the site's CA in rocm_ca_file. [tls-untrusted]"
    elif grep -q 'SHA1 is not considered secure' "$1"; then
        fail "$2 Its key is bound with SHA-1, which this apt refuses. Wait for AMD to renew it. [key-sha1]"
    fi
    fail "$2 Check the log, the host's network and rocm_proxy. [repository-down]"
}

download_file() {
    /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file "$1" "$2" 2>&1 | tee "$work/fetch" ||
        explain_download "$work/fetch" "Could not download $1."
}

offline_gpg() {
    mkdir -p "$work/gnupg" && chmod 700 "$work/gnupg"
    gpg --homedir "$work/gnupg" --batch --quiet --no-autostart "$@"
}

# Ubuntu 18.04's gpg has no --show-keys.
list_keys() { offline_gpg --with-colons --import-options show-only --import "$1"; }

fingerprints_in() {
    list_keys "$1" | awk -F: '$1 == "pub" { getline; print $10 }'
}

# Sets `gone` to what purging $OBSOLETE takes. Fails if that includes a package that someone else
# installed.
plan_removal() {
    local name
    gone=()
    find_leaving
    [ ${#leaving[@]} != 0 ] || return 0
    apt_get -s purge "${leaving[@]}" >"$work/simulation" || { cat "$work/simulation"; return 1; }
    mapfile -t gone < <(awk '$1 == "Purg" || $1 == "Remv" { print $2 }' "$work/simulation")
    for name in "${gone[@]}"; do
        contains "$name" "${leaving[@]}" || grep -qxF "package $name" "$LEDGER" ||
            fail "$name depends on what has to go, and rocmfleet did not install it. Remove it first."
    done
}

# Sets `support` to $SUPPORT and those of $OPTIONAL that exist.
plan_support() {
    local name
    support=("${SUPPORT[@]}")
    for name in "${OPTIONAL[@]}"; do
        if apt-cache "${apt_options[@]}" show "$name" >/dev/null 2>&1; then support+=("$name"); fi
    done
}

# apt's install, on a host without `gone`.
install_as_if_gone() {
    local name following=()
    for name in "${FOLLOWERS[@]}"; do contains "$name" "${gone[@]}" || following+=("$name"); done
    [ -f "$work/status" ] || GONE=" ${gone[*]} " awk -v RS= -v ORS='\n\n' '!index(ENVIRON["GONE"], " " $2 " ")' \
        /var/lib/dpkg/status >"$work/status"
    apt_get -o Dir::State::status="$work/status" -o Dir::Cache::pkgcache="$work/pkgcache" \
        install --no-remove "${PACKAGES[@]}" "${support[@]}" "${following[@]}" "$@"
}

download_packages() {
    install_as_if_gone --download-only "$@" 2>&1 | tee "$work/fetch" ||
        explain_download "$work/fetch" "The packages could not be downloaded. Nothing was removed."
}

# By apt's own figures, less what the removal frees. apt itself checks only its download folder.
require_room() {
    local size download freed=0 free
    mkdir -p "$DESTINATION"
    [ -z "$ANY_ROOM" ] && install_as_if_gone --print-uris "$@" >"$work/uris" 2>&1 || return 0
    size=$(sed -n 's/^After this operation, \([0-9.,]*\) \(.\?\)B of additional.*/\1\u\2/p' "$work/uris" | tr -d ,)
    size=$(numfmt --from=si "${size:-0}")
    download=$(awk '/^.[a-z]*:/ && $3 ~ /^[0-9]+$/ { sum += $3 } END { printf "%.0f", sum }' "$work/uris")
    [ ${#gone[@]} = 0 ] ||
        freed=$(dpkg-query -W -f '${Installed-Size}\n' "${gone[@]}" | awk '{ sum += $1 } END { printf "%.0f", sum * 1024 }')
    [ "$(stat -c %d "$DESTINATION/")" != "$(stat -c %d $ARCHIVES)" ] || size=$((size + download))
    free=$(($(stat -f -c '%a * %S' "$DESTINATION")))
    ((size - freed <= free)) ||
        fail "$DESTINATION has $((free / 10 ** 6)) MB free, and needs $(((size - freed) / 10 ** 6)) MB." \
            "Make room there. Nothing was removed. [disk-space]"
}

# AMD's driver package blacklists amdgpu while it builds, and leaves that behind when it fails.
# Any run of dpkg may be such a build. A blacklist that was there before is the admin's, and a
# build that succeeds would delete it.
clear_blacklist() {
    if [ -e "$kept" ]; then
        cmp -s "$kept" $blacklist || { cp -p "$kept" $blacklist && update-initramfs -u; } || true
        rm "$kept"
    fi
    grep -qx 'pending blacklist' "$LEDGER" || return 0
    rm -f "$blacklist"
    forget pending blacklist
}
blacklist=/etc/modprobe.d/blacklist-amdgpu.conf
kept=${LEDGER%/*}/blacklist-amdgpu.conf
if [ ! -e "$kept" ] && ! grep -qx 'pending blacklist' "$LEDGER"; then
    if [ -e $blacklist ]; then cp -p $blacklist "$kept"; else record pending blacklist; fi
fi
at_exit+=(clear_blacklist)
