# shellcheck shell=bash disable=SC2154
# The log and the backups are the admin's to delete.
rm -rf /var/cache/rocmfleet "${LEDGER%/*}" "$ENVIRONMENTS/.builds"
rmdir "$ENVIRONMENTS" "${PROXY_FILE%/*}" 2>/dev/null || true
