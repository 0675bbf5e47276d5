# shellcheck shell=bash disable=SC2154
# Builds one package from source against the venv's own torch, and installs it there.
venv=$STAGE/venv
source=$SCRATCH/$KEY
PATH=$venv/bin:$ROCM_BIN:$PATH
fetch_source "$GIT" "$REVISION" "$source" "$KEY"
cd "$source/$DIRECTORY" || fail "$GIT has no folder $DIRECTORY. Correct \`directory\`."
if [ -n "$HIPIFY" ]; then
    as_owner find . -type f -regex '.*\.\(cu\|cuh\|c\|cc\|cpp\|h\|hpp\)' -not -path './.git/*' \
        -exec hipify-perl -inplace {} +
fi
pip=(python -m pip install --no-cache-dir --no-input --progress-bar off --disable-pip-version-check)
as_owner "${pip[@]}" setuptools wheel
[ -z "$PREPARE" ] || as_owner env "${VARIABLES[@]}" bash -ec "$PREPARE"
as_owner env "${VARIABLES[@]}" "${pip[@]}" --no-build-isolation .
