import ctypes
import glob

import torch
from torch.utils.cpp_extension import load

load("thc_blas", ["thc_blas.cpp"], with_cuda=True, is_python_module=False, build_directory=".")
library = ctypes.CDLL("./" + glob.glob("thc_blas*.so")[0])
a, b, c, x = torch.randn(4, 5), torch.randn(4, 2), torch.randn(2, 4), torch.randn(6)
on_card = [it.cuda() for it in (a, b, c, x, torch.zeros(4))]
addresses = torch.tensor([it.data_ptr() for it in on_card[:3]]).cuda()
dot = ctypes.c_float()
library.products(
    *(ctypes.c_void_p(it.data_ptr()) for it in [*on_card[:3], addresses, *on_card[3:]]),
    ctypes.byref(dot),
)

left, expected = a.t()[:3], c.clone()
expected.t()[:3] += 7 * left @ b + torch.outer(x[:3], x[0:4:2])
torch.testing.assert_close(on_card[2].cpu(), expected, atol=1e-4, rtol=1e-4)
torch.testing.assert_close(on_card[4].cpu(), left.t() @ x[::2])
torch.testing.assert_close(torch.tensor(dot.value), x[::2] @ x[1::2])
print("all agree")
