# shellcheck shell=bash disable=SC2154
# Installers are not numbered in order, and only a purge renews their edited source lists.
if dpkg-query -W amdgpu-install >/dev/null 2>&1; then
    apt_get purge amdgpu-install
else
    record package amdgpu-install
fi
package=$ARCHIVES/${URL##*/}
record_additions "$package"
sed -i 's/"--force-confdef"; "--force-confold";/"--force-confnew";/' "$APT_CONFIG"
apt_get install --no-remove "$package"
forget installer
record installer "$URL"
