"""Completes the "cuda" device once torch is imported: its operators and its constructors."""

from typing import Any, Callable

import dcuforge_emulated_operators
from dcuforge_emulated_library import DEVICE, existing

TENSOR_TYPES = (
    "Byte",
    "Char",
    "Short",
    "Int",
    "Long",
    "Half",
    "BFloat16",
    "Float",
    "Double",
    "Bool",
)


def proxy_class(plain: Any, name: str, construct: Callable[..., Any]) -> Any:
    """A class that is like `plain` in all but what a call of it gives."""

    class Proxy(type):
        def __call__(cls, *args: Any, **options: Any) -> Any:
            return construct(*args, **options)

        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, plain)

        def __getattr__(cls, attribute: str) -> Any:
            return getattr(plain, attribute)

    return Proxy(name, (), {"__module__": "torch"})


def open_generators(torch: Any) -> None:
    plain = torch.Generator

    def construct(device: Any = "cpu") -> Any:
        device = torch.device(device)
        if device.type != "cuda":
            return plain(device)
        return DEVICE.dcuforge_new_generator(existing(-1 if device.index is None else device.index))

    torch.Generator = proxy_class(plain, "Generator", construct)


def open_tensor_type(torch: Any, name: str) -> None:
    def construct(*args: Any, device: Any = "cuda") -> Any:
        cpu_type = getattr(torch, name)
        if args and all(isinstance(it, (int, torch.Size)) for it in args):
            return torch.empty(*args, dtype=cpu_type.dtype, device=device)
        on_cpu = [it.cpu() if torch.is_tensor(it) else it for it in args]
        return cpu_type(*on_cpu).to(device)

    # `Tensor.type` reads the name.
    proxy = proxy_class(getattr(torch.cuda, name), "torch.cuda." + name, construct)
    setattr(torch.cuda, name, proxy)


def open_storages(torch: Any) -> None:
    """Loading and copying a tensor both make one."""
    plain_new = torch.UntypedStorage.__new__

    def new(cls: Any, *args: Any, **options: Any) -> Any:
        device = options.get("device")
        if device is None or torch.device(device).type != "cuda":
            return plain_new(cls, *args, **options)
        return torch.ByteTensor(*args).to(device).untyped_storage()

    torch.UntypedStorage.__new__ = staticmethod(new)


def install(torch: Any) -> None:
    dcuforge_emulated_operators.register()
    DEVICE.dcuforge_register_operators()
    # There is no MIOpen, and torch would warn of that.
    torch.backends.cudnn.enabled = False
    # TorchScript would compile kernels of its own, with hipRTC.
    torch._C._jit_override_can_fuse_on_gpu(False)
    open_generators(torch)
    open_storages(torch)
    for name in TENSOR_TYPES:
        open_tensor_type(torch, name + "Tensor")
