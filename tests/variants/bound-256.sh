#!/bin/bash
# A kernel with no __launch_bounds__ takes at most 256 threads.
# Source: ggml-org/llama.cpp, issue 10610: "Launch params (1024, 1, 1) are larger than launch bounds (256)" on a DCU.
sed -i 's|^exec \(.*\) "\$@"$|exec \1 --gpu-max-threads-per-block=256 -Wno-unused-command-line-argument "$@"|' /opt/dtk/bin/hipcc
grep -q 256 /opt/dtk/bin/hipcc
