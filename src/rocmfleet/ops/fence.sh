# shellcheck shell=bash disable=SC2154
# Comes before every change: only the deploy that holds the host may go on, and that renews its hold.
if [[ $(<"$HOLDER") != "$TOKEN "* ]]; then
    echo "A deploy by $(tail -n 1 "$HOLDER") has taken this host over. Run again. [host-locked]" >&2
    exit 1
fi
touch "$HOLDER"
