# shellcheck shell=bash disable=SC2154
[ -e "$TREE" ] && [ ! -e "$TREE/source/dkms.conf" ] || exit 0
if owner=$(dpkg-query --search "/usr/src/amdgpu-${TREE##*/}" 2>/dev/null); then
    fail "The source of $TREE was deleted from ${owner%%:*}. Run: apt-get install --reinstall ${owner%%:*}"
fi
mkdir -p /var/backups/rocmfleet
mv --backup=numbered -T "$TREE" "/var/backups/rocmfleet/dkms-amdgpu-${TREE##*/}"
# The links by which DKMS knows which version each kernel has.
find "${TREE%/*}" -maxdepth 1 -xtype l -delete
