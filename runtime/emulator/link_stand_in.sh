#!/bin/bash
# link_stand_in.sh SOURCES SONAME INCLUDES HIP-ROOT OUT: links the HIP layer with each of the
# emulator's cores, as a stand-in for libamdhip64.
set -eu
soname=$2 includes=$3 root=$4 out=$5
cd "$1"
c++ -std=c++11 -O1 -fPIC -fvisibility=hidden -I"$includes" -I"$root/include" \
    -D__HIP_PLATFORM_AMD__ -c layer.cc
for core in plain vector; do
    c++ -shared -Wl,-soname,"$soname",--version-script,versions.map \
        -Wl,--gc-sections,-z,defs,-Bsymbolic \
        layer.o stubs.s "core-$core.o" -pthread -ldl -lrt -o "$out/dcuforge-$core.so"
done
