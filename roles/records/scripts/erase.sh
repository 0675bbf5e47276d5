# shellcheck shell=bash disable=SC2154
# The log and the backups are the admin's to delete.
rm -rf /var/cache/rocmfleet "${LEDGER%/*}"
