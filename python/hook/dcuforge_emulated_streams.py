"""The bases of torch.cuda's streams and events."""

import ctypes
import weakref
from typing import Any, Callable, Tuple

from dcuforge_emulated_library import DEVICE, HIP, checked, current_card, existing, set_card

# c10's number for the device type "cuda".
CUDA = 1
HIP_ERROR_NOT_READY = 600


def is_ready(status: int) -> bool:
    if status != HIP_ERROR_NOT_READY:
        checked(status)
    return status == 0


def on_stream(stream: Any, call: Callable[[ctypes.c_void_p], int]) -> int:
    """The handle of a default stream means that of the current card."""
    before = current_card()
    set_card(stream.device_index)
    status = call(ctypes.c_void_p(stream.cuda_stream))
    set_card(before)
    return status


class Event:
    has_timing: bool
    handle: ctypes.c_void_p
    # That of its stream, once it is recorded.
    device = None

    def __new__(
        cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> "Event":
        event = super().__new__(cls)
        event.has_timing = enable_timing
        event.handle = ctypes.c_void_p()
        checked(HIP.hipEventCreate(ctypes.byref(event.handle)))
        weakref.finalize(event, HIP.hipEventDestroy, event.handle).atexit = False
        return event

    @property
    def cuda_event(self) -> int:
        return 0 if self.device is None else self.handle.value or 0

    def record(self, stream: Any) -> None:
        checked(on_stream(stream, lambda handle: HIP.hipEventRecord(self.handle, handle)))
        self.device = stream.device

    def wait(self, stream: Any) -> None:
        checked(on_stream(stream, lambda handle: HIP.hipStreamWaitEvent(handle, self.handle, 0)))

    def query(self) -> bool:
        return is_ready(HIP.hipEventQuery(self.handle))

    def synchronize(self) -> None:
        checked(HIP.hipEventSynchronize(self.handle))

    def elapsed_time(self, end: "Event") -> float:
        """This is the emulator's time, which says nothing of a card's."""
        if not all(event.has_timing and event.cuda_event for event in (self, end)):
            raise RuntimeError("Both events must be created with enable_timing=True, and recorded.")
        milliseconds = ctypes.c_float()
        checked(HIP.hipEventElapsedTime(ctypes.byref(milliseconds), self.handle, end.handle))
        return milliseconds.value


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
        return is_ready(on_stream(self, HIP.hipStreamQuery))

    def synchronize(self) -> None:
        checked(on_stream(self, HIP.hipStreamSynchronize))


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
