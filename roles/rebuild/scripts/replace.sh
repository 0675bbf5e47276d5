# shellcheck shell=bash disable=SC2154
# Puts the files in $ARCHIVE in place of AMD's, or with no archive gives AMD's back.
# AMD's are diverted, so apt sees whole packages and writes their updates aside. They go outside
# the library folder, where ldconfig would link to them again.
originals=/opt/rocmfleet

diverted() { [ "$(dpkg-divert --truename "$1")" = "$originals$1" ]; }

give_back() {
    if ! diverted "$1"; then
        dpkg-query -S "$1" >/dev/null 2>&1 || rm -f "$1"
        return
    fi
    # A purged release has left no original.
    if [ -e "$originals$1" ]; then
        cp -p "$originals$1" "$1.rocmfleet" && mv "$1.rocmfleet" "$1"
    else
        rm -f "$1"
    fi
    dpkg-divert --quiet --local --no-rename --remove "$1"
    rm -f "$originals$1"
}

withdraw() {
    local path
    for path in $(recorded replaced "$LIBRARY" "$RELEASE"); do give_back "$path"; done
    for kind in rebuilt lacking replaced; do forget "$kind" "$LIBRARY" "$RELEASE"; done
    tidy_tree $originals
    dpkg-query -S "/opt/rocm-$RELEASE" >/dev/null 2>&1 || tidy_tree "/opt/rocm-$RELEASE"
}

# The copy comes before the diversion, so that the path holds a whole library at every moment.
set_aside() {
    record replaced "$LIBRARY" "$RELEASE" "$1"
    [ -e "$1" ] || return 0
    mkdir -p "$(dirname "$originals$1")"
    cp -p "$1" "$originals$1"
    dpkg-divert --quiet --local --no-rename --divert "$originals$1" --add "$1"
}

put() { install -D -m 644 "$1" "$2.rocmfleet" && mv "$2.rocmfleet" "$2"; }

has_targets() {
    local target
    python3 -c "$GPU_TARGETS" "$1" >"$work/targets" || return 1
    for target in "${TARGETS[@]}"; do grep -qx "$target" "$work/targets" || return 1; done
}

# AMD's kernels all go, or rocBLAS would load them beside the new ones.
replace_kernels() {
    local folder file files
    folder=$(find "$PREFIX" -type d -path "$KERNELS_FOLDER" -print -quit)
    [ -n "$folder" ] || fail "$PREFIX has no folder of kernels for $FILE."
    mapfile -t files < <(find "$folder" -type f)
    for file in "${files[@]}"; do
        set_aside "$file"
        rm "$file"
    done
    mapfile -t files < <(find "$work/new/kernels" -type f -printf '%P\n')
    for file in "${files[@]}"; do
        record replaced "$LIBRARY" "$RELEASE" "$folder/$file"
        put "$work/new/kernels/$file" "$folder/$file"
    done
}

if [ -z "$ARCHIVE" ]; then
    withdraw
else
    cp "$ARCHIVE" "$work/archive"
    [ "$ARCHIVE" = "$OWN_COPY" ] || rm "$ARCHIVE"
    echo "$DIGEST  $work/archive" | sha256sum --check --status || fail "The library was damaged on its way. Run again."
    mkdir "$work/new"
    tar -xzf "$work/archive" -C "$work/new" --no-same-owner --no-same-permissions
    has_targets "$work/new/library" || fail "The rebuilt $FILE lacks code for ${TARGETS[*]}. AMD's stays."
    withdraw
    has_targets "$PATH_OF_LIBRARY" || record lacking "$LIBRARY" "$RELEASE" "${TARGETS[*]}"
    set_aside "$PATH_OF_LIBRARY"
    put "$work/new/library" "$PATH_OF_LIBRARY"
    [ -z "$KERNELS_FOLDER" ] || replace_kernels
    install -D -m 644 "$work/archive" "$OWN_COPY"
    echo "$DIGEST  $OWN_COPY" >"$OWN_COPY.sha256"
    record rebuilt "$LIBRARY" "$RELEASE" "$SIGNATURE" "$(stat -c %s "$PATH_OF_LIBRARY")"
fi
ldconfig
