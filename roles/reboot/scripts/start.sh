# shellcheck shell=bash disable=SC2154
# If the answer to this job is lost, it is started again: after the reboot, that must do nothing.
[ "$(cat /proc/sys/kernel/random/boot_id)" = "$BOOT_ID" ] || exit 0
systemd-run --on-active=1 --timer-property=AccuracySec=100ms systemctl reboot
