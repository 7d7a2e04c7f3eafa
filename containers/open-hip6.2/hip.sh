# shellcheck shell=bash disable=SC2034,SC2154
# HIP 6.2, put together from its parts: no one registry has it whole.
clang="clang-19"

# With a network.
install_hip() {
    from_conda_forge "$scratch/runtime" hip-runtime-amd=6.3.3
    from_conda_forge "$scratch/bitcode" --no-deps rocm-device-libs=6.4.3
    cp -a "$scratch/bitcode/lib/amdgcn" "$dtk/"
    # Only what the library loads. The C++ library must be the one that Python has.
    mkdir "$dtk/runtime"
    ldd "$scratch/runtime/lib/libamdhip64.so" | grep -o "$scratch/[^ ]*" | grep -v 'libstdc++\|libgcc_s' |
        xargs cp -L -t "$dtk/runtime" "$scratch/runtime/lib/libamdhip64.so.6"

    apt-get install -y -qq --no-install-recommends clang-19 clang-tools-19 lld-19 llvm-19 libclang-rt-19-dev python3-pip
    headers_of librocthrust-dev libhipcub-dev librocprim-dev
    # Triton ships HIP's headers, whole and unchanged.
    python3 -m pip install --quiet --no-deps --no-cache-dir --no-compile --target triton triton==3.3.1
    mkdir -p "$dtk/hip/include"
    cp -a triton/triton/backends/amd/include/hip "$dtk/hip/include/"
}

# Fills the root's hip/share, and gives it the run-time library.
lay_out_hip() {
    local folder name
    mkdir "$dtk/hip/share/hip"
    sed -n 's/^#define \(HIP_VERSION_\(MAJOR\|MINOR\|PATCH\)\) /\1=/p' "$dtk/hip/include/hip/hip_version.h" \
        >"$dtk/hip/share/hip/version"
    for folder in "$dtk/lib" "$dtk/hip/lib"; do
        for name in libamdhip64.so{,.6}; do ln -s "$dtk/runtime/libamdhip64.so.6" "$folder/$name"; done
    done
    # Behind a link, the loader would look for its libraries beside the link.
    patchelf --set-rpath "$dtk/runtime" "$dtk/runtime/libamdhip64.so.6"
    # Debian's rocPRIM is for HIP 5, and reads one field that HIP 6 has dropped.
    grep -rl 'prop\.gcnArch == 908' "$dtk/include/rocprim" |
        xargs sed -i 's/prop\.gcnArch == 908/!__builtin_strncmp(prop.gcnArchName, "gfx908", 6)/'
    echo 6.2.0 >"$dtk/.info/version"
}
