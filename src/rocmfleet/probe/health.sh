# shellcheck shell=bash disable=SC2154
# The probe's look for what goes wrong on hosts that people have worked on.

apt_health() {
    local tree key
    section locks
    ! read -r _ </proc/locks || timeout 10 lslocks --noheadings --notruncate --raw --output PID,PATH,COMMAND
    section dead-dkms
    for tree in /var/lib/dkms/amdgpu/[0-9]*; do
        [ -e "$tree/source/dkms.conf" ] || echo "$tree"
    done
    # apt 3 verifies with sqv, which refuses a key that SHA-1 binds.
    [ -x /usr/bin/sqv ] || return 0
    for key in "${keyrings[@]}"; do
        section signatures "$key"
        gpg --no-options --no-keyring --list-packets "$key" | grep -oE 'sigclass 0x..|digest algo [0-9]+'
    done
}

system_health() {
    local home files=(/etc/profile /etc/bash.bashrc /etc/profile.d/*.sh)
    section uid
    echo "$EUID"
    section disks
    timeout 10 df --block-size=1 --output=file,source,target,avail,fstype "${DISKS[@]}"
    section initrds
    stat --format '%n %s' /boot/initrd.img-*
    section compilers
    printf '%s\n' /usr/lib/gcc/x86_64-linux-gnu/*/crtbegin.[o] /usr/include/c++/*/cmat[h]
    while IFS=: read -r _ _ _ _ _ home _; do
        files+=("$home/.bashrc" "$home/.profile")
    done < <(getent passwd "${SUDO_USER:-$EUID}" "${USERS[@]}")
    section variables
    timeout 10 grep -HE '^\s*(export\s+)?(HSA_OVERRIDE_GFX_VERSION|(ROCR|HIP|CUDA)_VISIBLE_DEVICES)=' "${files[@]}"
    section options
    grep -ihE '^[^#]*(options\s+(amd)?ttm\s|AutoDetect=rsmi)' /etc/modprobe.d/*.conf /etc/slurm*/gres.conf /dev/null
    section firmware-overrides
    printf '%s\n' /lib/firmware/updates/amdgpu/*mes*
    section digests
    [ ! -e "$PROXY_FILE" ] || sha256sum "$PROXY_FILE"
    section holder
    holder_is_live && echo live || echo gone
    print_file "$HOLDER"
}

rdma_health() {
    local adapters=(/sys/class/infiniband/*) peers=(/sys/{kernel/mm/,kernel/,}memory_peers/amdkfd/versio[n])
    [ ${#adapters[@]} != 0 ] && [ ${#peers[@]} = 0 ] || return 0
    grep -q ib_register_peer_memory_client /proc/kallsyms ||
        [ "$(grep -cE '^CONFIG_(DMABUF_MOVE_NOTIFY|PCI_P2PDMA)=y' "/boot/config-$(uname -r)")" = 2 ] ||
        section no-rdma
}
