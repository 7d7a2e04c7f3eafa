"""check.py KERNEL_FILE: prints what that file's kernel and the host's file see of a warp."""

import ctypes
import importlib.util
import pathlib
import sys

import torch

folder = pathlib.Path(importlib.util.find_spec("tiny").origin).parent
library = ctypes.CDLL(str(next(folder.glob("*.so"))))
on_card, on_host = torch.zeros(9, dtype=torch.int).cuda(), torch.zeros(4, dtype=torch.int)
library[sys.argv[1]](ctypes.c_void_p(on_card.data_ptr()))
library.host(ctypes.c_void_p(on_host.data_ptr()))
print(on_card.tolist(), on_host.tolist())
