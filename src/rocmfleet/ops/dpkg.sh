# shellcheck shell=bash disable=SC2154
# Getting dpkg free and whole, before apt.sh asks anything of it.

wait_for_apt_lock() {
    local holder give_up=$((SECONDS + LOCK_WAIT))
    while holder=$(lslocks --noheadings --notruncate --raw --output PATH,COMMAND,PID |
        awk '$1 ~ "^/var/lib/(dpkg|apt/lists)/lock" && !seen++ { print $2, "(pid " $3 ")" }') && [ -n "$holder" ]; do
        ((SECONDS < give_up)) ||
            fail "$holder has held apt's lock for $LOCK_WAIT s. Let it end, or raise rocm_lock_wait. [dpkg-locked]"
        echo "Waiting for $holder, which holds apt's lock"
        sleep 2
    done
}

installed() { [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) = ?[itW]* ]]; }

configure() { dpkg --force-confdef --force-confold --configure "$@"; }

finish_dpkg() {
    local journal=(/var/lib/dpkg/updates/[0-9]*)
    [ ${#journal[@]} = 0 ] || configure -a || true
}

# Those that are not AMD's, since AMD's are about to be removed or installed anyway.
others_unfinished() {
    local name
    for name in $(dpkg-query -W -f '${db:Status-Abbrev} ${Package}\n' | awk '$1 ~ /^.[HUF]/ { print $2 }'); do
        contains "$name" "${AMDS[@]}" || echo "$name"
    done
}

# Whatever still fails after one try would stop apt halfway through our own work.
finish_installs() {
    local names
    finish_dpkg
    [ -n "$UNFINISHED" ] || grep -qx 'pending packages' "$LEDGER" || return 0
    mapfile -t names < <(others_unfinished)
    [ ${#names[@]} = 0 ] || configure "${names[@]}" || true
    find_leaving
    if ! apt_get -s purge "${leaving[@]}" >/dev/null 2>&1; then
        ! grep -qx 'pending packages' "$LEDGER" || record_additions --fix-broken || true
        apt_get install --fix-broken --no-remove || true
    fi
    mapfile -t names < <(others_unfinished)
    [ ${#names[@]} = 0 ] ||
        fail "dpkg cannot finish ${names[*]}, for the reason in the log. Mend or remove that. [dpkg-unfinished]"
}

# Sets `leaving` to those of $OBSOLETE (name=version) that are there. One at another version has
# been replaced since the probe.
find_leaving() {
    local entry present
    present=$'\n'$(dpkg-query -W -f '${Package}=${Version}\n')$'\n'
    leaving=()
    for entry in "${OBSOLETE[@]}"; do [[ $present != *$'\n'"$entry"$'\n'* ]] || leaving+=("${entry%%=*}"); done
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

wait_for_apt_lock
