#!/bin/bash
# start.sh STAND-IN TORCH-DEVICE COMMAND...: runs a command with the emulated card in place of HIP's
# runtime. TORCH-DEVICE is empty where torch needs none.
core=${DCUFORGE_EMULATOR_CORE:-vector}
features=$(grep -m1 '^flags' /proc/cpuinfo)
for feature in avx2 bmi1 bmi2 f16c fma abm movbe; do
    [[ "$features " == *" $feature "* ]] || core=plain
done
mkdir -p "$DCUFORGE_EMULATOR_REPORTS"
# LD_PRELOAD cannot hold a path with a space.
export LD_LIBRARY_PATH=$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_PRELOAD=dcuforge-$core.so${LD_PRELOAD:+ $LD_PRELOAD}
if [ -n "$2" ]; then
    export DCUFORGE_EMULATED_TORCH=$2
    # `run` has the hook already. A test gets it for this alone.
    if [ -z "$DCUFORGE_ROLE" ]; then
        export DCUFORGE_ROLE=test PYTHONPATH=${0%/*/*}/hook${PYTHONPATH:+:$PYTHONPATH}
    fi
fi
exec "${@:3}"
