"""Holds the kernel against the CPU. The values are whole numbers, so the sums are exact."""

import importlib.util

import torch

library = importlib.util.find_spec("dcuforge_self_test")
assert library
torch.ops.load_library(library.origin)
rows = (torch.arange(1024) * 7 % 61).view(32, 32)
sums = torch.zeros(32, device="cuda")
torch.ops.dcuforge_self_test.add_row_sums(rows.half().cuda(), sums)
assert torch.equal(sums.cpu(), rows.sum(1).float()), "the sums of 32-lane warps are wrong"
