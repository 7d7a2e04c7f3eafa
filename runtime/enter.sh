#!/bin/bash
# enter.sh FOLDER torch|any [optional|required SCRIPT]...: sources the scripts in FOLDER, finds the
# Python that has torch, or failing that any, and prints the survey of the result. Each SCRIPT is a
# shell-quoted path with its arguments, `module load NAME`, `use-root FOLDER` or `use-python PATH`.
# No `set -u` or `set -e`: the vendor's scripts fail under both.
dcuforge_runtime=$(cd "$(dirname "$0")" && pwd)
cd "$1" || exit
dcuforge_modules=(torch)
dcuforge_none="no Python in the toolchain has torch"
if [ "$2" = any ]; then
    dcuforge_modules+=(dataclasses)
    dcuforge_none="the toolchain has no Python 3.7 or later"
fi
dcuforge_scripts=("${@:3}")
dcuforge_pythons=(python3 python /opt/{venv,conda,conda/envs/*}/bin/python /usr/local/bin/python3)
set --

dcuforge_lacking() {
    echo "$1" >&2
    exit 64
}

# Outside a login shell, `module` is missing or silently does nothing.
dcuforge_load_module() {
    local file
    for file in "$MODULESHOME/init/bash" /etc/profile.d/{modules,lmod,z00_lmod}.sh /etc/profile; do
        # shellcheck disable=SC1090
        [ ! -f "$file" ] || { . "$file" && type module >/dev/null 2>&1 && break; }
    done
    type module >/dev/null 2>&1 || dcuforge_lacking "this machine has no module command, so $1 cannot be loaded"
    module load "$1"
    # Some versions exit 0 whatever happened.
    case ":$LOADEDMODULES:" in
    *":$1:"* | *":$1/"*) ;;
    *) dcuforge_lacking "the module $1 did not load; \`module avail\` lists them" ;;
    esac
}

dcuforge_use_root() {
    [ -e "$1/bin/hipcc" ] || dcuforge_lacking "$1 is no DTK or ROCm: it has no bin/hipcc"
    # shellcheck disable=SC1091
    [ ! -f "$1/env.sh" ] || . "$1/env.sh"
    export ROCM_HOME=$1 ROCM_PATH=$1 PATH=$1/bin:$PATH LD_LIBRARY_PATH=$1/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

while [ ${#dcuforge_scripts[@]} -gt 0 ]; do
    dcuforge_words=()
    eval "dcuforge_words=(${dcuforge_scripts[1]})"
    if [ "${dcuforge_words[*]:0:2}" = "module load" ]; then
        dcuforge_load_module "${dcuforge_words[2]}" >&2 </dev/null
    elif [ "${dcuforge_words[0]}" = use-root ]; then
        dcuforge_use_root "${dcuforge_words[1]}" >&2 </dev/null
    elif [ "${dcuforge_words[0]}" = use-python ]; then
        dcuforge_pythons=("${dcuforge_words[1]}")
        dcuforge_none="${dcuforge_words[1]} does not run, or has no torch"
    elif [ -f "${dcuforge_words[0]}" ] || type -P "${dcuforge_words[0]}" >/dev/null; then
        # shellcheck disable=SC1090
        . "${dcuforge_words[@]}" >&2 </dev/null
    elif [ "${dcuforge_scripts[0]}" = required ]; then
        dcuforge_lacking "there is no script ${dcuforge_words[0]} in the toolchain"
    fi
    set +eu
    dcuforge_scripts=("${dcuforge_scripts[@]:2}")
done

cd "$dcuforge_runtime" || exit
for dcuforge_module in "${dcuforge_modules[@]}"; do
    for dcuforge_python in "${dcuforge_pythons[@]}"; do
        "$dcuforge_python" -c "import importlib.util as u; exit(not u.find_spec('$dcuforge_module'))" 2>/dev/null || continue
        # Steps say `python`, whatever the toolchain calls it. A link would lose a virtual
        # environment.
        dcuforge_names=$(dirname "$dcuforge_runtime")/python
        dcuforge_python=$(command -v "$dcuforge_python")
        mkdir -p "$dcuforge_names"
        printf '#!%s\nexec %q "$@"\n' "$BASH" "$dcuforge_python" | tee "$dcuforge_names"/python{,3} >/dev/null
        chmod +x "$dcuforge_names"/*
        # shellcheck disable=SC2093
        PATH=$dcuforge_names:$PATH exec "$dcuforge_python" "$dcuforge_runtime/survey.py"
    done
done
dcuforge_lacking "$dcuforge_none"
