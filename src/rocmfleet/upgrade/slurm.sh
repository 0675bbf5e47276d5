# shellcheck shell=bash disable=SC2154
# Runs the function that $ACTION names, for the node or nodes that this host's slurmd is.
set -eo pipefail
PATH=$PATH:/usr/local/bin
command -v scontrol >/dev/null || { echo "scontrol is missing. Install slurm-client." >&2 && exit 1; }
node=$(scontrol show aliases | tr ' ' ,)
node=${node:-$(hostname -s)}

show() { scontrol show node "$node"; }
drain() { scontrol update NodeName="$node" State=DRAIN Reason="$REASON"; }
list_jobs() { squeue --all --noheader --nodelist "$node" --format 'job %i'; }
# slurmd reads the GPUs through ROCm as it starts, and registers with as many as it found.
restart() {
    systemctl cat slurmd >/dev/null 2>&1 || return 0
    systemctl restart slurmd
    sleep 2
    systemctl is-active --quiet slurmd || { echo "slurmd does not start. Read its log." >&2 && exit 1; }
}
resume() { scontrol update NodeName="$node" State=RESUME; }

"$ACTION"
