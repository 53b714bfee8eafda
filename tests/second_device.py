"""A pretend GPU, so that a machine without one catches code that would fail on one.

Its tensors live on the CPU, with a mark on their storage. They say that they are on `DEVICE`, and what CUDA refuses
is refused: mixing them with CPU tensors, reading them as NumPy arrays, and filling them from a CPU generator.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

DEVICE = torch.device("cuda", 99)  # No real card has this number, so no cache mistakes it for one.
_ATTRIBUTES = {"device": DEVICE, "is_cpu": False, "is_cuda": True}


class MixedDevicesError(RuntimeError):
    pass


def _tensors(*trees):
    return [leaf for leaf in tree_leaves(trees) if isinstance(leaf, torch.Tensor)]


def _is_marked(tensor):
    return hasattr(tensor.untyped_storage(), "on_second_device")


def _names_it(device):
    return torch.device(device).type == "cuda"


class SecondDevice(TorchFunctionMode):
    """`operations` counts the work done on it, and `uploaded` and `downloaded` the numbers that were copied."""

    def __init__(self):
        self.operations = self.uploaded = self.downloaded = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), func.__name__
        inputs = _tensors(args, kwargs)
        marked = any(map(_is_marked, inputs))
        if name == "__get__" and marked and func.__self__.__name__ in _ATTRIBUTES:
            return _ATTRIBUTES[func.__self__.__name__]
        if name in ("to", "cpu", "cuda"):
            return self._moved(name, *args, **kwargs)
        if name in ("numpy", "__array__") and marked:
            raise MixedDevicesError("a tensor on the second device was read as a NumPy array")
        if name in ("tolist", "item", "__bool__", "__float__", "__int__") and marked:
            self.downloaded += args[0].numel()
        if kwargs.get("device") is not None:
            marked, kwargs["device"] = _names_it(kwargs["device"]), "cpu"
            value = func(*args, **kwargs)
            if name in ("tensor", "as_tensor", "asarray") and marked != any(map(_is_marked, inputs)):
                self.uploaded += value.numel()
                value = value.clone()
        else:
            if marked and name in ("copy_", "__set__"):
                return func(*args, **kwargs)
            if marked:
                self._refuse_mixing(name, args, inputs)
            value = func(*args, **kwargs)
        if marked and kwargs.get("generator"):
            raise MixedDevicesError(f"{name} fills a tensor on the second device from a CPU generator")
        return self._marked(value, inputs) if marked else value

    def _refuse_mixing(self, name, args, inputs):
        if name in ("__getitem__", "__setitem__") and _is_marked(args[0]):
            # An index may stay on the CPU, and so may what is assigned to a slice.
            inputs = args[2:] if _tensors(args[1]) else []
        # A CPU scalar may join in, but cannot be stacked with the others or hold the result.
        written = args[0] if name.endswith("_") and not name.endswith("__") or name.startswith("__i") else None
        for tensor in _tensors(inputs):
            if not _is_marked(tensor) and (tensor.ndim or name in ("stack", "cat") or tensor is written):
                raise MixedDevicesError(f"{name} mixes the second device with a CPU tensor of shape {[*tensor.shape]}")

    def _marked(self, value, inputs):
        self.operations += bool(_tensors(value))
        for tensor in _tensors(value):
            if not any(tensor is other for other in inputs):
                tensor.untyped_storage().on_second_device = True
        return value

    def _moved(self, name, tensor, *args, **kwargs):
        there, dtype = {"cpu": False, "cuda": True}.get(name, _is_marked(tensor)), tensor.dtype
        for option in (*args, kwargs.get("device"), kwargs.get("dtype")):
            if isinstance(option, torch.Tensor):
                there, dtype = _is_marked(option), option.dtype
            elif isinstance(option, torch.dtype):
                dtype = option
            elif isinstance(option, str | torch.device):
                there = _names_it(option)
        crosses = there != _is_marked(tensor)
        self.uploaded += tensor.numel() if crosses and there else 0
        self.downloaded += tensor.numel() if crosses and not there else 0
        value = tensor.to(dtype=dtype, copy=crosses)
        return self._marked(value, []) if there else value
