"""Making and moving arrays."""

import contextlib
from typing import Any

import numpy as np

from .. import _array, _foreign, _types
from .._array import Array, HostArray, as_shape
from .cudadrv.devicearray import (
    DeviceNDArray,
    adopt,
    auto_device,
    from_array_like,
    order_of,
)
from .cudadrv.driver import queue_of


def device_array(
    shape: Any,
    dtype: Any = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: Any = 0,
) -> DeviceNDArray:
    device = queue_of(stream).device
    if strides is None:
        return adopt(_array.empty(shape, dtype, order, device=device), stream)
    extents, element = as_shape(shape), _types.dtype(dtype)
    last = sum(
        (extent - 1) * stride
        for extent, stride in zip(extents, as_shape(strides), strict=True)
    )
    memory = _array.empty(max(last, 0) // element.itemsize + 1, element, device=device)
    return adopt(
        memory._follow(
            lambda model: np.ndarray(extents, model.dtype, model, 0, strides)
        ),
        stream,
    )


def device_array_like(ary: Any, stream: Any = 0) -> DeviceNDArray:
    ary = as_cuda_array(ary) if _foreign.is_foreign(ary) else ary
    return from_array_like(ary, stream)


def to_device(
    obj: Any, stream: Any = 0, copy: bool = True, to: DeviceNDArray | None = None
) -> DeviceNDArray:
    """An array that is on a device already is shared."""
    if to is None:
        return auto_device(obj, stream, copy)[0]
    if copy:
        to.copy_to_device(obj, stream)
    return to


def is_cuda_array(obj: Any) -> bool:
    return isinstance(obj, Array) or hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: Any, sync: bool = True) -> DeviceNDArray:
    if isinstance(obj, DeviceNDArray):
        return obj
    if not is_cuda_array(obj) and not _foreign.is_foreign(obj):
        raise TypeError("*obj* doesn't implement the cuda array interface.")
    if isinstance(obj, MappedArray):
        return from_cuda_array_interface(obj.__cuda_array_interface__, obj)
    return adopt(_foreign.asarray(obj))


def from_cuda_array_interface(
    desc: dict[str, Any], owner: Any = None, sync: bool = True
) -> DeviceNDArray:
    device = _foreign.device_at(desc["data"][0])
    stream = device.default_stream if sync else None
    return adopt(_foreign.from_interface(desc, owner, device, stream))


def pinned_array(
    shape: Any, dtype: Any = np.float64, strides: Any = None, order: str = "C"
) -> HostArray:
    if strides is not None:
        raise NotImplementedError(
            "pinned memory is contiguous: give an order, not strides"
        )
    return _array.pinned(shape, dtype, order)


def pinned_array_like(ary: Any) -> HostArray:
    return pinned_array(ary.shape, ary.dtype, order=order_of(ary))


class MappedArray(np.ndarray[Any, Any]):
    """The host and kernels both use it. A launch copies it as it does any NumPy
    array."""

    # Views and copies are not marked, since NumPy does not say which it makes.
    _is_pinned = False

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """A GPU reaches pinned memory at the host's address."""
        device = queue_of(0).device
        if not self._is_pinned or device.id.startswith("emu"):
            raise AttributeError("only pinned memory has __cuda_array_interface__")
        self._wrapped = _array.wrap(
            device, self.__array_interface__, self.dtype, self.base
        )
        return self._wrapped._interface() | {"stream": None}

    def copy_to_host(self, ary: HostArray | None = None, stream: Any = 0) -> HostArray:
        ary = np.empty_like(self, subok=False) if ary is None else ary
        ary[...] = self
        return ary

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        self[...] = ary


def mapped_array(
    shape: Any,
    dtype: Any = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: Any = 0,
    **_: bool,
) -> MappedArray:
    array = pinned_array(shape, dtype, strides, order).view(MappedArray)
    array._is_pinned = True
    return array


managed_array = mapped_array


def mapped_array_like(ary: Any, stream: Any = 0, **_: bool) -> MappedArray:
    return mapped_array(ary.shape, ary.dtype, order=order_of(ary))


def pinned(*arylist: HostArray) -> contextlib.AbstractContextManager[None]:
    """The arrays stay where they are, and copies of them give the same results."""
    return contextlib.nullcontext()


def mapped(*arylist: HostArray, **_: Any) -> contextlib.AbstractContextManager[Any]:
    views = [ary.view(MappedArray) for ary in arylist]
    return contextlib.nullcontext(views[0] if len(views) == 1 else views)
