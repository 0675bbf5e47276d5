# shellcheck shell=bash disable=SC2154
venv=$STAGE/venv
record owner environment "$NAME" "$OWNER"
owners_folder "$venv"
unpack_texts "$TEXTS" "$SCRATCH"
as_owner "$INTERPRETER" -m venv --prompt "$NAME" "$venv"
pip=(as_owner "$venv/bin/python" -m pip install --no-cache-dir --no-input --progress-bar off --disable-pip-version-check)
# An old pip takes no notice of today's wheel formats.
"${pip[@]}" --upgrade pip

# The venv's own pip.conf makes every later pip install obey the constraints too.
as_owner cp "$SCRATCH/constraints.txt" "$venv/constraints.txt"
printf '[install]\nconstraint = %s\n' "$venv/constraints.txt" | as_owner tee "$venv/pip.conf" >/dev/null

# Paths in a project's requirements are relative to the project.
[ ! -d "$STAGE/source" ] || cd "$STAGE/source" || exit
for file in "$SCRATCH/requirements.txt" "$SCRATCH/locked.txt"; do
    [ -s "$file" ] || continue
    "${pip[@]}" -c "$venv/constraints.txt" -c "$SCRATCH/project-constraints.txt" -r "$file" ||
        fail "pip failed, for the reason in the log. The earlier environment, if any, is still in use."
done
