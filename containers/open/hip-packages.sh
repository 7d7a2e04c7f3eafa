# shellcheck shell=bash disable=SC2034
# Sourced by the step with a network: installs Debian's HIP, and leaves the shell in a scratch folder.
dtk=/opt/dtk-open
scratch=$(mktemp -d)
chmod 777 "$scratch" # apt downloads as a user of its own
cd "$scratch" || exit
export DEBIAN_FRONTEND=noninteractive

echo "installing hipcc"
apt-get update -qq
apt-get install -y -qq --no-install-recommends \
    ca-certificates hipcc librocthrust-dev libhipcub-dev g++ make cmake patchelf

# The run-time libraries of these weigh 5 GB, and compiling needs only the headers.
apt-get download -qq libhipsparse-dev libhipblas-dev libhipsolver-dev \
    librocblas-dev libhiprand-dev librocrand-dev
mkdir -p headers "$dtk/include" "$dtk/cuda/include"
for package in ./*.deb; do dpkg -x "$package" headers; done
cp -a headers/usr/include/. "$dtk/include/"

# finish_with PYTHON TOOLS: installs the CUDA facade, puts libclang in TOOLS for the next step, and tidies up.
finish_with() {
    echo "installing the CUDA facade"
    "$1" -m pip install --quiet --no-deps --no-cache-dir --target cuda \
        nvidia-cuda-{runtime,nvcc}-cu11==11.8.89 nvidia-cuda-cccl-cu11==11.8.89.post1
    for part in cuda/nvidia/*/include; do cp -a "$part/." "$dtk/cuda/include/"; done
    "$1" -m pip install --quiet --no-deps --no-cache-dir --target "$2" libclang==17.0.6
    # apt's lists record the addresses that packages came from.
    cd / || exit
    rm -rf "$scratch" /root/.cache /var/lib/apt/lists/* /var/log/apt/*
    apt-get clean
}
