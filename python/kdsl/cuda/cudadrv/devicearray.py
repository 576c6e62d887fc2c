"""Numba's device arrays, which are kdsl's with other methods."""

import ctypes
import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ... import _core
from ..._array import Array, HostArray, address_of, empty
from ..._foreign import asarray, is_foreign
from .driver import queue_of


class DeviceNDArray(Array):
    stream: Any = 0

    def _queue(self) -> _core.Stream:
        return queue_of(self.stream, self.device)

    def bind(self, stream: Any = 0) -> Self:
        """The same memory, with another default stream."""
        view = self._like(self, self.dtype)
        view.stream = stream
        return view

    def _on(self, stream: Any) -> Self:
        return self.bind(stream) if stream else self

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self._interface() | {"stream": int(self.stream) if self.stream else None}

    @property
    def device_ctypes_pointer(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self._pointer())

    @property
    def alloc_size(self) -> int:
        return self.nbytes

    def is_c_contiguous(self) -> bool:
        return bool(self.flags.c_contiguous)

    def is_f_contiguous(self) -> bool:
        return bool(self.flags.f_contiguous)

    def copy_to_host(self, ary: HostArray | None = None, stream: Any = 0) -> HostArray:
        """It waits, even on a stream."""
        source = self._on(stream)
        if ary is None:
            return source.numpy()
        check_compatible(self, ary)
        if (
            isinstance(ary, np.ndarray)
            and ary.flags.c_contiguous
            and ary.flags.writeable
            and ary.dtype == self.dtype
        ):
            source._read(address_of(ary), source._queue())
        else:
            ary[...] = source.numpy().reshape(ary.shape)
        return ary

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        source = (
            asarray(ary)
            if is_foreign(ary)
            else ary
            if isinstance(ary, Array)
            else np.asarray(ary)
        )
        check_compatible(self, source)
        if isinstance(source, Array) and self.size > 1:
            layouts = {
                (a.flags.c_contiguous, a.flags.f_contiguous) for a in (self, source)
            }
            if layouts == {(True, False), (False, True)}:
                raise ValueError(
                    f"incompatible strides: {self.strides} vs. {source.strides}"
                )
        self._on(stream).copy_from(
            source if source.shape == self.shape else source.reshape(self.shape)
        )

    def getitem(self, item: Any, stream: Any = 0) -> Any:
        return self._on(stream)[item]

    def setitem(self, key: Any, value: Any, stream: Any = 0) -> None:
        self._on(stream)[key] = value

    def __getitem__(self, key: Any) -> Any:
        """A record stays on the device."""
        view = self._select(key)
        return view if view.ndim or view.dtype.names else view.numpy()[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._select(key).copy_from(asarray(value) if is_foreign(value) else value)

    def split(self, section: int, stream: Any = 0) -> Iterator[Self]:
        if self.ndim != 1:
            raise ValueError("only an array of one axis can be split")
        return (
            self._on(stream)[i * section : (i + 1) * section]
            for i in range(math.ceil(self.size / section))
        )

    def squeeze(self, axis: Any = None, stream: Any = 0) -> Self:
        return self._on(stream)._follow(lambda model: model.squeeze(axis))

    def reshape(self, *shape: Any, order: Any = "C") -> Self:
        if not (self.flags.c_contiguous or self.flags.f_contiguous):
            raise NotImplementedError("operation requires copying")
        return super().reshape(*shape, order=order)

    def ravel(self, order: str = "C", stream: Any = 0) -> Self:
        return self._on(stream).reshape(self.size, order=order)

    def transpose(self, *axes: Any) -> Self:
        """A contiguous copy, as in Numba, unless the order stays."""
        view = super().transpose(*axes)
        return (
            view
            if view.strides == self.strides and view.shape == self.shape
            else view.copy()
        )


DeviceNDArrayBase = DeviceRecord = DeviceNDArray


def check_compatible(a: Any, b: Any) -> None:
    fields = [
        [dtype[name] for name in dtype.names]
        if dtype.names
        else dtype.newbyteorder("=")
        for dtype in (a.dtype, b.dtype)
    ]
    if fields[0] != fields[1]:
        raise TypeError(f"incompatible dtype: {a.dtype} vs. {b.dtype}")
    if [extent for extent in a.shape if extent != 1] != [
        extent for extent in b.shape if extent != 1
    ]:
        raise ValueError(f"incompatible shape: {a.shape} vs. {b.shape}")


def adopt(array: Array, stream: Any = 0) -> DeviceNDArray:
    made = DeviceNDArray(array, array.dtype)
    made.stream = stream
    return made


def is_cuda_ndarray(obj: Any) -> bool:
    return isinstance(obj, DeviceNDArray)


def from_array_like(ary: Any, stream: Any = 0) -> DeviceNDArray:
    """An empty one, in Fortran's order if the first axis of `ary` is its fastest."""
    return adopt(
        empty(ary.shape, ary.dtype, order_of(ary), device=queue_of(stream).device),
        stream,
    )


from_record_like = from_array_like


def auto_device(
    obj: Any, stream: Any = 0, copy: bool = True
) -> tuple[DeviceNDArray, bool]:
    """`obj` on the device, and whether that is a new array."""
    if isinstance(obj, DeviceNDArray):
        return obj, False
    if isinstance(obj, Array) or (
        is_foreign(obj) and hasattr(obj, "__cuda_array_interface__")
    ):
        return adopt(asarray(obj)), False
    host = np.asarray(obj)
    array = from_array_like(host, stream)
    if copy:
        array.copy_to_device(host)
    return array, True


def order_of(ary: Any) -> str:
    steps = [
        abs(s)
        for s, n in zip(getattr(ary, "strides", ()), ary.shape, strict=False)
        if n > 1
    ]
    return (
        "F"
        if len(steps) > 1 and 0 < steps[0] < steps[-1] and steps == sorted(steps)
        else "C"
    )
