# shellcheck shell=bash disable=SC2154
package=$ARCHIVES/${URL##*/}
# Before the purge, or an installer that someone else put here would count as ours.
record_additions "$package"
# Installers are not numbered in order, and only a purge renews their edited source lists.
! dpkg-query -W amdgpu-install >/dev/null 2>&1 || apt_get purge amdgpu-install
sed -i 's/"--force-confdef"; "--force-confold";/"--force-confnew";/' "$APT_CONFIG"
apt_get install --no-remove "$package"
forget installer
record installer "$URL"
