# shellcheck shell=bash disable=SC2154
if [ ! -s "$TOKEN" ]; then
    mkdir -p "${TOKEN%/*}"
    (umask 077 && echo "JUPYTER_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')" >"$TOKEN")
fi
# Readable by the owner, but not theirs to edit: systemd reads variables from it as root.
chmod 400 "$TOKEN"
setfacl -b -m "u:$OWNER:r" "$TOKEN"
systemctl daemon-reload
systemctl enable "${UNIT##*/}"
systemctl restart "${UNIT##*/}"
sleep 2
systemctl is-active --quiet "${UNIT##*/}" || fail "The service stopped at once. Read: journalctl -u ${UNIT##*/}"
