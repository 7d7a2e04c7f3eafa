import ctypes
import importlib.util
import pathlib

import torch

folder = pathlib.Path(importlib.util.find_spec("tiny").origin).parent
library = ctypes.CDLL(str(next(folder.glob("*.so"))))
on_card, on_host = torch.zeros(8, dtype=torch.int).cuda(), torch.zeros(2, dtype=torch.int)
for function, out in [
    (library.unported, on_card),
    (library.ported, on_card),
    (library.host, on_host),
]:
    function(ctypes.c_void_p(out.data_ptr()))
found = on_card.tolist() + on_host.tolist()
assert found == [32, 32, 96, 32, 32, 32, 64, 64, 32, 32], found
