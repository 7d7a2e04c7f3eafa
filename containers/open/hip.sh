# shellcheck shell=bash disable=SC2034,SC2154
# Debian's HIP 5.7. A toolchain with another HIP has its own file of this name.
clang="clang-17"

# With a network.
install_hip() {
    apt-get install -y -qq --no-install-recommends hipcc librocthrust-dev libhipcub-dev
}

# Fills the root's hip/include and hip/share, and gives it the run-time library.
lay_out_hip() {
    local system_lib=/usr/lib/x86_64-linux-gnu package root file
    mv /usr/include/{thrust,rocprim,hipcub} "$dtk/include/"
    mv /usr/include/hip "$dtk/hip/include/"
    ln -s /usr/share/hip "$dtk/hip/share/hip"
    ln -s "$system_lib"/libamdhip64.so* "$dtk/lib/"
    ln -s "$system_lib"/libamdhip64.so* "$dtk/hip/lib/"
    ln -s hipcc "$dtk/bin/hipconfig"
    echo 5.7.1 >"$dtk/.info/version"
    # CMake looks for HIP's packages under the root that the compiler names.
    for package in hip hip-lang; do
        for root in "$dtk" "$dtk/hip"; do
            mkdir -p "$root/lib/cmake/$package"
            for file in "$system_lib/cmake/$package/$package"-config{,-version}.cmake; do
                [ ! -f "$file" ] || echo "include($file)" >"$root/lib/cmake/$package/${file##*/}"
            done
        done
    done
}
