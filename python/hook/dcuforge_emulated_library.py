"""Loads and calls emulator/torch, which gives a CPU torch a "cuda" device on the emulated card."""

import ctypes
import os
from typing import Any

# Its symbols must come before those of the placeholders that extensions are linked with.
DEVICE = ctypes.PyDLL(os.environ["DCUFORGE_EMULATED_TORCH"], ctypes.RTLD_GLOBAL | os.RTLD_LAZY)
HIP = ctypes.CDLL(None)

for function in (DEVICE.dcuforge_default_generator, DEVICE.dcuforge_new_generator):
    function.restype = ctypes.py_object
for name in ("current_stream", "new_stream", "used_bytes", "peak_bytes"):
    getattr(DEVICE, "dcuforge_" + name).restype = ctypes.c_int64
HIP.hipGetErrorString.restype = ctypes.c_char_p


def checked(error: int) -> None:
    if error:
        HIP.hipGetLastError()
        raise RuntimeError("HIP error: " + HIP.hipGetErrorString(error).decode())


def asked(question: Any) -> int:
    answer = ctypes.c_int()
    checked(question(ctypes.byref(answer)))
    return answer.value


def card_count() -> int:
    return asked(HIP.hipGetDeviceCount)


def current_card() -> int:
    return asked(HIP.hipGetDevice)


def existing(card: int) -> int:
    """-1 stands for the current one."""
    if card >= card_count():
        raise RuntimeError(f"HIP error: there is no card {card}. `--emulator-cards N` gives more.")
    return current_card() if card < 0 else card


def set_card(card: int) -> None:
    checked(HIP.hipSetDevice(existing(card)))


def synchronize() -> None:
    checked(HIP.hipDeviceSynchronize())
