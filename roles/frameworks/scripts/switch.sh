# shellcheck shell=bash disable=SC2154
# Checks what pip really installed, then makes the new venv the one in use.
as_owner "$STAGE/venv/bin/python" -m pip list --disable-pip-version-check --format freeze |
    awk -F == '{ name = tolower($1); gsub(/[_.]+/, "-", name); print name "==" $2 }' >"$work/installed"
if grep -E '^nvidia-(cublas|cudnn|cuda-runtime)' "$work/installed"; then
    fail "A dependency brought in CUDA's runtime. Find it in the log, and name it under \`omit\` or \`wheels\`."
fi
[ "$(grep -cE '^(pytorch-)?triton(-rocm)?==' "$work/installed")" -le 1 ] ||
    echo "warning: $NAME has two copies of Triton, which overwrite each other's files."

# Frameworks are held to their version, even those that came in unnamed; the rest may be upgraded.
held=$(sed -n 's/==.*//p' "$STAGE/venv/constraints.txt" | tr '\n' ' ')
entries=$(HELD=" $held" EXPECTED=" ${EXPECTED[*]} " awk -F == '
    index(ENVIRON["HELD"], " " $1 " ") { print; next }
    index(ENVIRON["EXPECTED"], " " $1 " ") { print $1 }' "$work/installed" | tr '\n' ' ')
[ -z "$WORKS_IN_COPY" ] || update_working_copy
rm -rf "$SCRATCH"

earlier=$(readlink "$LINK" || true)
[ -L "$LINK" ] || [ ! -e "$LINK" ] || mv --backup=numbered -T "$LINK" "${LINK%/*}/.$NAME.before-rocmfleet"
ln -sfn "$STAGE/venv" "$STAGE/link"
mv -T "$STAGE/link" "$LINK"
for kind in environment distributions "owner environment"; do forget "$kind" "$NAME"; done
record owner environment "$NAME" "$OWNER"
record_commits
record distributions "$NAME" "$entries"
record environment "$NAME" "$SIGNATURE"
grep -E "^(environment|distributions|commit|owner environment) $NAME " "$LEDGER" >"$STAGE/entries"

# The one before stays, with whatever its users added to it, and so does one that an upgrade kept.
for other in "${STAGE%.*}".*; do
    [ "$other" = "$STAGE" ] || [ "$other/venv" = "$earlier" ] || [ -e "$other/kept" ] || rm -rf "$other"
done
