"""torch's streams, events, operators and allocator beside a kernel that waits for the host."""

import ctypes
import threading

import torch

LIBRARY = ctypes.CDLL("./waiting.so")


def append_when_set(flag: torch.Tensor, digits: torch.Tensor, digit: torch.Tensor) -> None:
    tensors = (ctypes.c_void_p(tensor.data_ptr()) for tensor in (flag, digits, digit))
    LIBRARY.launch(*tensors, ctypes.c_void_p(torch.cuda.current_stream().cuda_stream))


late, early = (torch.tensor([value], dtype=torch.int32).pin_memory() for value in (0, 1))
digits, one, two = (torch.tensor([value], dtype=torch.int32).cuda() for value in range(3))
main, side = torch.cuda.current_stream(), torch.cuda.Stream()
torch.cuda.synchronize()

append_when_set(late, digits, one)
del one
event = main.record_event()
side.wait_event(event)
with torch.cuda.stream(side):
    append_when_set(early, digits, two)
main.wait_stream(side)
print(main.query(), event.query(), side.query())

threading.Timer(0.2, late.fill_, [1]).start()
print((digits + 100).item(), event.query())
