# shellcheck shell=bash disable=SC2154,SC2120
# apt, for the scripts that use it. APT_CONFIG reaches the apt-get inside amdgpu-install too.
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 APT_CONFIG=$work/apt.conf
# A cache of our own, since many images empty apt's after every dpkg run.
ARCHIVES=/var/cache/rocmfleet/archives
mkdir -p $ARCHIVES/partial
cat >"$APT_CONFIG" <<CONF
Dir::Cache::archives "$ARCHIVES";
DPkg::Lock::Timeout "600";
Dpkg::Use-Pty "false";
Dpkg::Options { "--force-confdef"; "--force-confold"; };
Acquire::Retries "3";
Acquire::http::Timeout "60";
Acquire::https::Timeout "60";
APT::Get::allow-downgrades "true";
CONF
apt_options=()

apt_get() { apt-get -y -q -o APT::Get::AutomaticRemove=false "${apt_options[@]}" "$@"; }

installed() { [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) = ?[itW]* ]]; }

# Someone else's broken source is no reason to stop; a broken one of ours fails the next step.
refresh_lists() {
    for _ in $(seq 60); do
        apt_get update "$@" 2>&1 | tee "$work/update" && return
        grep -q 'Could not get lock' "$work/update" || break
        sleep 5
    done
    [ -z "$RUNS_INSTALLER" ] ||
        fail "amdgpu-install stops at any broken apt source. Mend the one above, or set rocm_method to apt."
}

finish_dpkg() {
    local journal=(/var/lib/dpkg/updates/[0-9]*)
    [ ${#journal[@]} = 0 ] || dpkg --force-confdef --force-confold --configure -a || true
}

# An install of ours that was cut short may have unpacked packages without what they depend on.
finish_own_install() {
    grep -qx 'pending packages' "$LEDGER" && ! apt_get check >/dev/null 2>&1 || return 0
    record_additions --fix-broken
    apt_get install --fix-broken --no-remove
}

# apt would try the failed build again with every install, including that of its successor.
drop_unbuilt_driver() {
    local entry name
    for entry in "${OBSOLETE[@]}"; do
        name=${entry%%=*}
        [[ $name =~ ^(amdgpu|rock)-dkms$ ]] && ! installed "$name" || continue
        record pending driver
        dpkg --purge rocm-dkms "$name"
    done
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
    [ ${#lacking[@]} = 0 ] || { finish_dpkg && refresh_lists && apt_get install --no-remove "${lacking[@]}"; }
}

download_file() {
    /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file "$1" "$2" ||
        fail "Could not download $1. Check the host's network, proxy and CA certificates."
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

# Sets `gone` to what purging $OBSOLETE (name=version) takes. Fails if that includes a package
# that someone else installed. One at another version has been replaced since the probe.
plan_removal() {
    local entry name present=()
    gone=()
    for entry in "${OBSOLETE[@]}"; do
        name=${entry%%=*}
        [ "$name=$(dpkg-query -W -f '${Version}' "$name" 2>/dev/null)" != "$entry" ] || present+=("$name")
    done
    [ ${#present[@]} != 0 ] || return 0
    for name in $(apt-mark showhold); do
        ! contains "$name" "${present[@]}" || fail "$name is held and has to go. Run: apt-mark unhold $name"
    done
    apt_get -s purge "${present[@]}" >"$work/simulation" || { cat "$work/simulation"; return 1; }
    mapfile -t gone < <(awk '$1 == "Purg" || $1 == "Remv" { print $2 }' "$work/simulation")
    for name in "${gone[@]}"; do
        contains "$name" "${present[@]}" || grep -qxF "package $name" "$LEDGER" ||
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

# Downloads all that the install needs once `gone` is gone, by showing apt a host without it.
download_packages() {
    local name following=()
    for name in "${FOLLOWERS[@]}"; do contains "$name" "${gone[@]}" || following+=("$name"); done
    GONE=" ${gone[*]} " awk -v RS= -v ORS='\n\n' '!index(ENVIRON["GONE"], " " $2 " ")' \
        /var/lib/dpkg/status >"$work/status"
    apt_get -o Dir::State::status="$work/status" -o Dir::Cache::pkgcache= \
        install --download-only --no-remove "${PACKAGES[@]}" "${support[@]}" "${following[@]}" "$@" && return
    grep -E '^(E|W|Err):' "$work/update" 2>/dev/null || true
    fail "The packages could not be downloaded, for the reason above. Nothing was removed."
}

# AMD's driver package blacklists amdgpu while it builds, and leaves that behind when it fails.
# Any run of dpkg may be such a build. A blacklist that was there before is the admin's.
clear_blacklist() {
    grep -qx 'pending blacklist' "$LEDGER" || return 0
    rm -f "$blacklist"
    forget pending blacklist
}
blacklist=/etc/modprobe.d/blacklist-amdgpu.conf
[ -e $blacklist ] || record pending blacklist
at_exit+=(clear_blacklist)
