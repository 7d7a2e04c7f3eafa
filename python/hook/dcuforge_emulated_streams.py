"""The bases of torch.cuda's streams and events.

All work is done when the call that asks for it returns.
"""

import ctypes
import time
from typing import Any, Optional, Tuple

from dcuforge_emulated_library import (
    DEVICE,
    HIP,
    checked,
    current_card,
    existing,
    set_card,
    synchronize,
)

# c10's number for the device type "cuda".
CUDA = 1


class Event:
    has_timing: bool
    recorded_at: Optional[float] = None
    device = None

    def __new__(
        cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> "Event":
        event = super().__new__(cls)
        event.has_timing = enable_timing
        return event

    @property
    def cuda_event(self) -> int:
        return 0 if self.recorded_at is None else id(self)

    def record(self, stream: Any) -> None:
        self.recorded_at = time.monotonic()
        self.device = stream.device

    def wait(self, stream: Any) -> None:
        pass

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        synchronize()

    def elapsed_time(self, end: "Event") -> float:
        """This is the emulator's time, which says nothing of a card's."""
        are_timed = self.has_timing and end.has_timing
        if self.recorded_at is None or end.recorded_at is None or not are_timed:
            raise RuntimeError("Both events must be created with enable_timing=True, and recorded.")
        return 1000 * (end.recorded_at - self.recorded_at)


class Stream:
    """A stream's id is its handle."""

    stream_id: int

    def __new__(cls, priority: int = 0, stream_ptr: int = 0, **identity: int) -> "Stream":
        if not identity:
            handle = stream_ptr or DEVICE.dcuforge_new_stream(priority)
            identity = {"stream_id": handle, "device_index": current_card(), "device_type": CUDA}
        return super().__new__(cls, **identity)

    @property
    def cuda_stream(self) -> int:
        return self.stream_id

    @property
    def priority(self) -> int:
        priority = ctypes.c_int()
        checked(HIP.hipStreamGetPriority(ctypes.c_void_p(self.stream_id), ctypes.byref(priority)))
        return priority.value

    @staticmethod
    def priority_range() -> Tuple[int, int]:
        return 0, -1

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        synchronize()


def set_stream(stream_id: int, device_index: int, device_type: int) -> None:
    set_card(device_index)
    DEVICE.dcuforge_set_stream(ctypes.c_void_p(stream_id), device_index)


def current_handle(card: int) -> int:
    return int(DEVICE.dcuforge_current_stream(existing(card)))


def install(binding: Any) -> None:
    binding._CudaEventBase = Event
    binding._CudaStreamBase = type("_CudaStreamBase", (Stream, binding.Stream), {})
    binding._cuda_setStream = set_stream
    binding._cuda_getCurrentRawStream = current_handle
    binding._cuda_getCurrentStream = lambda card: (current_handle(card), existing(card), CUDA)
    binding._cuda_getDefaultStream = lambda card: (0, existing(card), CUDA)
