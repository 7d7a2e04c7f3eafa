#!/bin/bash
# Calls clang as ROCm 6.2's hipcc does. As DTK's may, it honours none of AMD's variables.
root=/opt/dtk
options=(--hip-path="$root/hip" -isystem "$root/hip/include")
arguments=()
has_source='' has_language='' links=1
for argument; do
    case $previous:$argument in
    -o:* | -MF:* | -MT:* | -include:* | -Xclang:*) ;;
    *:--version) echo "HIP version: $(cut -d= -f2 "$root/hip/share/hip/version" | paste -sd.)-0" ;;
    *:-[cSE] | *:-M | *:-MM | *:-fsyntax-only) links= ;;
    *:-x*) has_language=1 has_source=1 ;;
    *:-*) ;;
    *.c) [ "$has_language" ] || arguments+=(-x c) ;;
    *.hip | *.cu | *.cpp | *.cc | *.cxx) [ "$has_language" ] || arguments+=(-x hip); has_source=1 ;;
    *.o | *.a | *.so) [ -z "$has_source" ] || [ "$has_language" ] || arguments+=(-x none) ;;
    esac
    arguments+=("$argument")
    previous=$argument
done
inlining=(-mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false)
[ -z "$has_source" ] || options+=(--rocm-device-lib-path="$root/amdgcn/bitcode" "${inlining[@]}")
[ -z "$links" ] || options+=(--hip-link --rtlib=compiler-rt -unwindlib=libgcc)
exec /usr/lib/llvm-19/bin/clang++ -O3 -Wno-unused-command-line-argument "${options[@]}" "${arguments[@]}"
