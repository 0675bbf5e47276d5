# shellcheck shell=bash disable=SC2154
# Gives the devices that exist now what the udev rule gives them at boot. $GID may be empty.
for device in /dev/kfd /dev/dri/renderD*; do
    [ -e "$device" ] || continue
    for earlier in $(recorded access-group); do setfacl -x "g:$earlier" "$device"; done
    [ -z "$GID" ] || setfacl -m "g:$GID:rw" "$device"
done
forget access-group
[ -z "$GID" ] || record access-group "$GID"
