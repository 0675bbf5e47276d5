# shellcheck shell=bash disable=SC2154
# Reads a host's state and changes nothing. Sections begin with a line "$MARK name [argument]".
export LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin
shopt -s nullglob
# Ours, and where AMD's instructions and amdgpu-install put the key.
keyrings=("$KEYRINGS"*.gpg /etc/apt/{keyrings,trusted.gpg.d}/{rocm,rocm-*,amdrocm*}.gp[g])

section() { printf '\n%s %s\n' "$MARK" "$*"; }
# Builtins wherever they will do: starting programs is most of what the probe costs.
print_file() {
    local part
    while IFS= read -r -d '' part; do printf '%s' "$part"; done <"$1"
    printf '%s' "$part"
}
show() { [ -f "$1" ] && section file "$1" && print_file "$1"; }

hardware() {
    local device vendor id class driver details=()
    section pci
    for device in /sys/bus/pci/devices/*; do
        read -r vendor <"$device/vendor"
        [ "$vendor" = 0x1002 ] || continue
        read -r id <"$device/device"
        read -r class <"$device/class"
        driver=
        [ ! -L "$device/driver" ] || driver=$(readlink "$device/driver")
        details+=("$device"/{vbios_version,iommu_group/type,fw_version/*})
        echo "${device##*/} 1002:${id#0x} ${class#0x} ${driver##*/}"
        [[ " ${INSPECT_FOR[*]} " = *" 1002:${id#0x} "* ]] && INSPECT=yes
    done
    section details
    grep -H . "${details[@]}" /dev/null
    section kfd
    grep -E '^(device_id|gfx_target_version|unique_id) ' /sys/class/kfd/kfd/topology/nodes/*/properties /dev/null
    section atomics
    dmesg | grep -E 'PCI rejects atomics|PCIE atomic ops is not|amdgpu: Unknown symbol' && section hypervisor && systemd-detect-virt --vm
    section busy
    find /proc/[0-9]*/fd -maxdepth 1 \( -lname /dev/kfd -o -lname '/dev/dri/renderD*' \) -printf '%h %l\n' |
        while read -r folder device; do
            vendor=0x1002
            [ "$device" = /dev/kfd ] || read -r vendor <"/sys/class/drm/${device##*/}/device/vendor"
            [ "$vendor" = 0x1002 ] || continue
            folder=${folder%/fd}
            echo "${folder#/proc/} $device $(<"$folder/comm")"
        done
}

kernels() {
    local folder file initrd
    section uname
    uname -rm
    section boot
    print_file /proc/sys/kernel/random/boot_id
    print_file /proc/cmdline
    section images
    printf '%s\n' /boot/vmlinuz-*
    if [ -r /boot/grub/grub.cfg ]; then
        section grub
        grep -E '^\s*(menuentry |submenu |linux\w*\s|set default=|function |}\s*$)' /boot/grub/grub.cfg
        section grubenv
        print_file /boot/grub/grubenv
    fi
    for folder in /lib/modules/*; do
        section module "${folder##*/}"
        modinfo -k "${folder##*/}" amdgpu | grep -E '^(filename|version|srcversion):'
        [ -e "$folder/build/Makefile" ] && echo 'headers: yes'
        for file in "$folder"/updates/{,dkms/}amdgpu.ko*; do
            initrd=/boot/initrd.img-${folder##*/}
            [ -e "$initrd" ] && [ "$file" -nt "$initrd" ] && section stale-initrd "${folder##*/}"
        done
    done
    [ -d /sys/module/amdgpu ] && section loaded && for file in version srcversion; do
        printf '\n%s:' $file
        print_file /sys/module/amdgpu/$file
    done
    section blacklists
    grep -lE '^\s*(blacklist\s+amdgpu|install\s+amdgpu\s+\S*(true|false))\s*(#.*)?$' \
        /{etc,run,lib}/modprobe.d/*.conf /dev/null
    [ -d /lib/firmware/amdgpu ] && section firmware
    if command -v mokutil >/dev/null; then
        section mokutil
        mokutil --sb-state
        mokutil --test-key /var/lib/shim-signed/mok/MOK.der
        mokutil --test-key /var/lib/dkms/mok.pub
    fi
    for key in "${SYSCTLS[@]}"; do
        [ -f "/proc/sys/${key//.//}" ] && section sysctl "$key" && cat "/proc/sys/${key//.//}"
    done
}

software() {
    local file
    section packages
    # The trees go by maintainer, since a site's own package may put files in ROCm's tree too.
    dpkg-query -W -f '${db:Status-Abbrev}|${Package}|${Version}|${binary:Package}|${Maintainer}\n' |
        awk -F '|' -v heading="$MARK trees" '
            { print $1 "|" $2 "|" $3 }
            tolower($5) ~ /amd|advanced micro|rocm/ { lists[++count] = "/var/lib/dpkg/info/" $4 ".list" }
            END {
                print heading
                for (n = 1; n <= count; n++) {
                    while ((getline path <lists[n]) > 0)
                        if (path ~ /^\/opt\/(rocm-[0-9]+\.[0-9]+\.[0-9]+|rocm\/core-[0-9]+\.[0-9]+|amdgpu)$/) {
                            print lists[n] ":" path
                            break
                        }
                    close(lists[n])
                }
            }'
    section kept
    printf '%s\n' "$KEPT"/debs/*.deb
    section links
    for file in /opt/rocm /opt/rocm/core /opt/rocm/bin; do
        [ -L "$file" ] && echo "$file $(readlink -m "$file")"
    done
    section loader
    ldconfig -p | grep -oE '/opt/rocm(-[0-9.]+|/core-[0-9.]+)/'
    for file in "${keyrings[@]}"; do
        section keyring "$file"
        gpg --no-options --no-keyring --trust-model always --with-colons --import-options show-only --import "$file"
    done
    for file in /etc/os-release "${FILES[@]}" /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        show "$file"
    done
}

libraries() {
    [ -n "$INSPECT" ] || grep -q '^rebuilt ' "$LEDGER" || return 0
    section libraries
    python3 -c "$GPU_TARGETS" --installed "${LIBRARIES[@]}"
    section diversions
    grep '^/opt/rocmfleet/' /var/lib/dpkg/diversions
}

workloads() {
    local path name id
    for path in "${PYTHONS[@]}"; do
        [ -x "$path" ] && section python "$path" || continue
        # As its owner, who could have put anything there.
        if [ "$EUID" = 0 ]; then runuser -u "$(stat -L -c %U "$path")" -- "$path" -V; else "$path" -V; fi
    done
    for path in "$ENVIRONMENTS"/*; do
        [ -x "$path/bin/python" ] || continue
        section venv "${path##*/}"
        printf '%s\n' "$path"/lib/python*/site-packages/*.dist-info
        section commit "${path##*/}"
        head -c 64 "$path/../source/.git/HEAD"
    done
    for path in "$LAUNCHERS"* "$SERVICES"*.service; do show "$path"; done
    for path in "$SERVICES"*.service; do
        systemctl -q is-active "${path##*/}" && systemctl -q is-enabled "${path##*/}" && section service "$path"
    done
    PATH=$PATH:/usr/local/bin:/snap/bin
    command -v docker >/dev/null && section docker || return 0
    while read -r _ name _ id; do
        section image "$name"
        # Who may not ask Docker has to take the ledger's word.
        [ -w /var/run/docker.sock ] || [ "$EUID" = 0 ] || { echo "$id" && continue; }
        timeout 20 docker image inspect --format '{{.Id}}' "rocmfleet/$name:current"
    done < <(grep '^container ' "$LEDGER")
}

accounts() {
    local name login=${SUDO_USER:-$(id -un)}
    section login
    echo "$login"
    for name in "$login" "${USERS[@]}"; do
        id -u -- "$name" >/dev/null && section user "$name" && id -Gn -- "$name"
    done
    section groups
    getent group video render "${ACCESS_GROUP[@]}"
}

{
    hardware; kernels; software; libraries; accounts; workloads
    apt_health; system_health; rdma_health
    section end
} 2>/dev/null | gzip -1 | base64 -w0
echo
