"""ATen's operators that have no CPU kernel, or differ for "cuda", in terms of the others."""

from typing import Any, List, Optional, Tuple

import torch

Tensor = Any
# The registrations last as long as this does.
LIBRARY = torch.library.Library("aten", "IMPL")


def biased(gates: Tensor, bias: Optional[Tensor]) -> Tensor:
    return gates if bias is None else gates + bias


def lstm_cell(
    of_input: Tensor,
    of_hidden: Tensor,
    cell: Tensor,
    input_bias: Tensor = None,
    hidden_bias: Tensor = None,
) -> Tuple[Tensor, Tensor, Tensor]:
    gates = biased(of_input, input_bias) + biased(of_hidden, hidden_bias)
    input_gate, forget_gate, candidate, output_gate = gates.chunk(4, 1)
    cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()
    return output_gate.sigmoid() * cell.tanh(), cell, gates


def gru_cell(
    of_input: Tensor,
    of_hidden: Tensor,
    hidden: Tensor,
    input_bias: Tensor = None,
    hidden_bias: Tensor = None,
) -> Tuple[Tensor, Tensor]:
    inputs = biased(of_input, input_bias).chunk(3, 1)
    hiddens = biased(of_hidden, hidden_bias).chunk(3, 1)
    reset = (inputs[0] + hiddens[0]).sigmoid()
    update = (inputs[1] + hiddens[1]).sigmoid()
    candidate = (inputs[2] + reset * hiddens[2]).tanh()
    return candidate + update * (hidden - candidate), candidate


def attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor = None, *args: Any, **options: Any
) -> Tensor:
    if mask is not None and mask.dtype == torch.bool:
        mask = torch.zeros_like(mask, dtype=query.dtype).masked_fill_(~mask, float("-inf"))
    return torch.ops.aten._scaled_dot_product_attention_math(
        query, key, value, mask, *args, **options
    )[0]


def softmax(values: Tensor, dimension: int, dtype: Any = None) -> Tensor:
    return torch._softmax(values.to(dtype or values.dtype), dimension, False)


def log_softmax(values: Tensor, dimension: int, dtype: Any = None) -> Tensor:
    return torch._log_softmax(values.to(dtype or values.dtype), dimension, False)


def dropout(
    values: Tensor, probability: float, is_training: Optional[bool]
) -> Tuple[Tensor, Tensor]:
    """The CPU's would draw on the CPU's generator."""
    probability = 0 if is_training is False else probability
    kept = torch.empty_like(values, dtype=torch.bool).bernoulli_(1 - probability)
    return values * kept * (0 if probability == 1 else 1 / (1 - probability)), kept


def unscale(gradients: List[Tensor], found_overflow: Tensor, factor: Tensor) -> None:
    for gradient in gradients:
        found_overflow.masked_fill_(~gradient.isfinite().all(), 1)
        gradient.mul_(factor.reshape(()))


def update_scale(
    scale: Tensor,
    good_steps: Tensor,
    found_overflow: Tensor,
    growth: float,
    backoff: float,
    interval: int,
) -> Tensor:
    if found_overflow.item():
        good_steps.zero_()
        return scale.mul_(backoff)
    if good_steps.add_(1).item() == interval:
        good_steps.zero_()
        scale.copy_(torch.where((scale * growth).isfinite(), scale * growth, scale))
    return scale


# Autograd goes through these, and needs no formula of their own.
COMPOSITES = {
    "_thnn_fused_lstm_cell": lstm_cell,
    "_thnn_fused_gru_cell": gru_cell,
    "scaled_dot_product_attention": attention,
    "softmax.int": softmax,
    "log_softmax.int": log_softmax,
}
KERNELS = {
    "native_dropout": dropout,
    "_amp_foreach_non_finite_check_and_unscale_": unscale,
    "_amp_update_scale_": update_scale,
    "record_stream": lambda _tensor, _stream: None,
}


def register() -> None:
    for name, function in COMPOSITES.items():
        LIBRARY.impl(name, function, "AutogradCUDA")
    for name, kernel in {**COMPOSITES, **KERNELS}.items():
        LIBRARY.impl(name, kernel, "CUDA")
