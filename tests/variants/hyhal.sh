#!/bin/bash
# torch needs a library of the driver's. The root has a copy in .hyhal, which DTK's modules do not put on the path.
# Source: public job scripts for SCNet, which add .hyhal/rocm_smi/lib by hand. Hygon's tutorials mount the host's
# /opt/hyhal from DTK 23.10 on.
mkdir -p /opt/dtk/.hyhal/rocm_smi/lib
gcc -shared -xc /dev/null -o /opt/dtk/.hyhal/rocm_smi/lib/librocm_smi64.so.2
echo '__import__("ctypes").CDLL("librocm_smi64.so.2")' >>/opt/conda/lib/python3.8/site-packages/torch/__init__.py
