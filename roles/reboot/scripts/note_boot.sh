# shellcheck shell=bash disable=SC2154
forget booted
record booted "$(cat /proc/sys/kernel/random/boot_id)"
[ ! -S /run/udev/control ] || udevadm settle --timeout="$SETTLE" || true
