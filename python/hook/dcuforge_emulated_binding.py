"""Gives torch._C what it has in a GPU torch, so that torch.cuda runs on the emulated card."""

import ctypes
import sys
from types import SimpleNamespace
from typing import Any, Dict, Tuple

import dcuforge_emulated_streams
from dcuforge_emulated_library import (
    DEVICE,
    HIP,
    card_count,
    checked,
    current_card,
    existing,
    set_card,
    synchronize,
)

COUNTS = (
    "major",
    "minor",
    "total_memory",
    "multi_processor_count",
    "max_threads_per_multi_processor",
    "warp_size",
)
# They have no work here: nothing is cached, and nothing is timed.
IDLE = ("emptyCache", "ipc_collect", "resetAccumulatedMemoryStats", "setMemoryFraction", "sleep")


class Facts(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("target", ctypes.c_char_p),
        *((name, ctypes.c_int64) for name in COUNTS),
    ]


class Properties(SimpleNamespace):
    pass


def properties(_card: int) -> Properties:
    facts = Facts()
    DEVICE.dcuforge_describe(ctypes.byref(facts))
    counts = {name: getattr(facts, name) for name in COUNTS}
    names = {"name": facts.name.decode(), "gcnArchName": facts.target.decode()}
    return Properties(**names, **counts, is_integrated=0, is_multi_gpu_board=0)


def initialize() -> None:
    cuda: Any = sys.modules["torch.cuda"]
    cuda.default_generators = tuple(map(DEVICE.dcuforge_default_generator, range(card_count())))
    cuda._get_device_properties = properties


def exchange_card(card: int) -> int:
    if card < 0:
        return -1
    before = current_card()
    set_card(card)
    return before


def memory_statistics(card: int) -> Dict[str, Any]:
    card = existing(card)
    figures = {
        "all": {
            "current": DEVICE.dcuforge_used_bytes(card),
            "peak": DEVICE.dcuforge_peak_bytes(card),
        }
    }
    return dict.fromkeys(("allocated_bytes", "reserved_bytes", "active_bytes"), figures)


def free_and_total_bytes(_card: int) -> Tuple[int, int]:
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    checked(HIP.hipMemGetInfo(ctypes.byref(free), ctypes.byref(total)))
    return free.value, total.value


def idle(*_: Any) -> int:
    return 0


class Graph:
    def __new__(cls, *_: Any) -> "Graph":
        raise RuntimeError("the emulated card has no graphs")


def install(binding: Any) -> None:
    functions = {
        "init": initialize,
        "getDeviceCount": card_count,
        "getDevice": current_card,
        "setDevice": set_card,
        "exchangeDevice": exchange_card,
        "maybeExchangeDevice": exchange_card,
        "synchronize": synchronize,
        "hasPrimaryContext": lambda _card: True,
        "canDeviceAccessPeer": lambda _card, _peer: False,
        "isCurrentStreamCapturing": lambda: False,
        "getArchFlags": lambda: properties(0).gcnArchName.partition(":")[0],
        "getAllocatorBackend": lambda: "emulated",
        "memoryStats": memory_statistics,
        "resetPeakMemoryStats": lambda card: DEVICE.dcuforge_reset_peak(existing(card)),
        **dict.fromkeys(IDLE, idle),
    }
    for name, function in functions.items():
        setattr(binding, "_cuda_" + name, function)
    binding._has_cuda = True
    binding._CudaDeviceProperties = Properties
    binding._CUDAGraph = binding._graph_pool_handle = Graph
    profiler = dict.fromkeys(("cudaProfilerStart", "cudaProfilerStop"), idle)
    binding._cudart = SimpleNamespace(
        cudaMemGetInfo=free_and_total_bytes, cudaError=SimpleNamespace(success=0), **profiler
    )
    binding._nvtx = SimpleNamespace(
        **dict.fromkeys(("rangePushA", "rangePop", "rangeStartA", "rangeEnd", "markA"), idle)
    )
    dcuforge_emulated_streams.install(binding)
