"""operators.py CASE: tests the operators of operators.cu, or one that is wrong."""

import glob
import sys

import tiny
import torch

torch.ops.load_library(*glob.glob(tiny.__path__[0] + "/*.so"))
ops = torch.ops.tiny


def sums(operator, device="cuda"):
    values = torch.arange(128.0, device=device)
    expected = values.view(4, 32).sum(1).repeat_interleave(32)
    operator(values)
    torch.testing.assert_close(values, expected)


def swaps(operator):
    halves = torch.arange(64, device="cuda").half()
    operator(halves)
    torch.testing.assert_close(halves.cpu().long(), torch.arange(64) ^ 1)


def fills(more=0, device="cuda"):
    torch.manual_seed(7)
    values = torch.empty(5, device=device)
    ops.fill_with_seed(values, more)
    assert values.tolist() == [7] * 5


def sound():
    with torch.cuda.stream(torch.cuda.Stream()):
        sums(ops.sum_32)
    sums(ops.sum_32, "cuda:1")
    swaps(ops.swap)
    fills()


CASES = {
    "sound": sound,
    "low-byte": lambda: swaps(ops.swap_low_byte),
    "64-lanes": lambda: sums(ops.sum_64),
    "one-past": lambda: fills(more=1),
    "no-guard": lambda: fills(device="cuda:1"),
    "no-operator": lambda: ops.only_on_cpu(torch.ones(1, device="cuda")),
    "no-launch": lambda: torch.ones(1, device="cuda").sum(),
}
CASES[sys.argv[1]]()
