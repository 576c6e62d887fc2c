"""Arrays in a device's memory."""

import functools
import math
import mmap
import operator
import types
import weakref
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from . import _core, _types
from ._core import Device, Stream
from ._devices import as_device, stream_of_handle
from ._errors import ArgumentError
from ._types import DType

HostArray = np.ndarray[Any, Any]
DLPACK_DEVICES = {"cpu": 1, "cuda": 2, "hip": 10}

# Arrays that have shown `__cuda_array_interface__` an address that is no GPU's.
exported: "weakref.WeakValueDictionary[int, Array]" = weakref.WeakValueDictionary()


@functools.cache
def blank_pages(size: int) -> mmap.mmap:
    """Address space, with no memory behind it until it is read."""
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE, mmap.PROT_READ)


def address_of(array: HostArray) -> int:
    return int(array.__array_interface__["data"][0])


def as_shape(shape: Any) -> tuple[int, ...]:
    return (
        tuple(map(operator.index, shape))
        if np.iterable(shape)
        else (operator.index(shape),)
    )


class Array(_core.Array):
    """An array on a device. Views share its memory, as in NumPy."""

    dtype: DType
    _spec: _types.Spec
    # The builder, if this stands for a plan's parameter or temporary.
    _builder: Any = None

    def __init__(self, raw: _core.Array, dtype: DType | None = None) -> None:
        super().__init__(raw)
        self.dtype = _types.dtype_of(self._spec[1]) if dtype is None else dtype
        if self.dtype.subdtype:
            # NumPy would make further axes of a tuple whose members are alike.
            fields = [
                (f"f{i}", _types.dtype_of(each))
                for i, each in enumerate(self._spec[1][1])
            ]
            self.dtype = np.dtype(fields, metadata={"kdsl": self._spec[1]})

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def flags(self) -> Any:
        return self._model().flags

    def __len__(self) -> int:
        return len(self._model())

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __repr__(self) -> str:
        parts = f"shape={self.shape}, dtype={self.dtype}, device='{self.device.id}'"
        return f"{type(self).__name__}({parts})"

    # Views. NumPy works each one out, on a model that has the same geometry.

    def _model(self) -> HostArray:
        pages = blank_pages(1 << max(self._buffer_size.bit_length(), 20))
        return np.ndarray(self.shape, self.dtype, pages, self._offset, self.strides)

    def _like(self, raw: _core.Array, dtype: DType) -> Self:
        made = type(self).__new__(type(self))
        Array.__init__(made, raw, dtype)
        vars(made).update(vars(self), dtype=made.dtype)
        return made

    def _follow(self, change: Any) -> Self:
        model = self._model()
        view = change(model)
        if view.size and not np.may_share_memory(view, model):
            raise ArgumentError(
                "this needs a copy, and only views are made; call copy() first"
            )
        spec, dtype = _types.stored(view.dtype)
        steps = (
            stride
            for stride, extent in zip(view.strides, view.shape, strict=True)
            if extent > 1
        )
        if dtype is not view.dtype or any(stride % view.itemsize for stride in steps):
            raise ArgumentError(
                f"a device cannot step through {view.dtype} with the strides "
                f"{view.strides}"
            )
        offset = self._offset + address_of(view) - address_of(model) if view.size else 0
        return self._like(self._view(spec, view.shape, view.strides, offset), dtype)

    def _select(self, key: Any) -> Self:
        parts = key if isinstance(key, tuple) else (key,)
        if isinstance(key, str):
            return self._follow(lambda model: model[key])
        if any(
            isinstance(part, bool) or (np.ndim(part) and not isinstance(part, slice))
            for part in parts
        ):
            raise IndexError(
                "an array on a device takes only integers, slices, None and ... as "
                "indices"
            )
        parts = tuple(
            p if p is None or p is ... or isinstance(p, slice) else operator.index(p)
            for p in parts
        )
        return self._follow(
            lambda model: model[parts if ... in parts else (*parts, ...)]
        )

    def __getitem__(self, key: Any) -> Any:
        """One element comes to the host. Anything else is a view."""
        view = self._select(key)
        return view if view.ndim or view._builder else view.numpy()[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._select(key).copy_from(value)

    def reshape(self, *shape: Any, order: Any = "C") -> Self:
        wanted = as_shape(shape[0] if len(shape) == 1 else shape)
        return self._follow(
            lambda model: np.reshape(model, wanted, order=order, copy=False)
        )

    def transpose(self, *axes: Any) -> Self:
        return self._follow(lambda model: model.transpose(*axes))

    @property
    def T(self) -> Self:
        return self.transpose()

    def view(self, dtype: Any) -> Self:
        return self._follow(lambda model: model.view(_types.dtype(dtype)))

    def broadcast_to(self, shape: Any) -> Self:
        return self._follow(lambda model: np.broadcast_to(model, shape))

    def read_only(self) -> Self:
        """A view that no kernel may write through."""
        return self._like(self._read_only(), self.dtype)

    # Copies.

    def _queue(self) -> Stream:
        return self.device.default_stream

    def numpy(self) -> HostArray:
        """A copy on the host, once the work before it is done."""
        is_fortran = self._spec[3] == "F"
        host = np.empty(self.shape[::-1] if is_fortran else self.shape, self.dtype)
        (Array.transpose(self) if is_fortran else self)._read(
            address_of(host), self._queue()
        )
        return host.T if is_fortran else host

    def item(self) -> Any:
        self._model().item()
        return self.numpy().item()

    def copy_from(self, source: Any) -> None:
        """NumPy's `self[...] = source`."""
        if (
            isinstance(source, Array)
            and source.device == self.device
            and source.dtype == self.dtype
        ):
            return self._copy_from(source, self._queue())
        if self._spec[3] == "F":
            target, order = Array.transpose(self), "F"
        else:
            target, order = self, "C"
        host = source.numpy() if isinstance(source, Array) else source
        if not (
            isinstance(host, np.ndarray)
            and (host.shape, host.dtype) == (self.shape, self.dtype)
        ):
            given, host = host, np.empty(self.shape, self.dtype, order)  # type: ignore[call-overload]
            host[...] = given
        host = np.asarray(host, order=order)  # type: ignore[call-overload]
        target._write(address_of(host), self._queue())

    def fill(self, value: Any) -> None:
        one = empty((), self.dtype, device=self.device)
        one.copy_from(value)
        self.copy_from(one)

    def copy(self) -> Self:
        made = self._like(empty(self.shape, self.dtype, device=self.device), self.dtype)
        made.copy_from(self)
        return made

    def _in_place(self) -> HostArray:
        """NumPy's view of an array on `cpu`."""
        interface = {
            "version": 3,
            "shape": self.shape,
            "strides": self.strides,
            "typestr": f"|V{self.itemsize}",
        }
        holder = types.SimpleNamespace(
            array=self,
            __array_interface__=interface
            | {"data": (self._pointer() or 1, self.readonly)},
        )
        return np.asarray(holder).view(self.dtype)

    # Other libraries.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> HostArray:
        if copy is False and not self.device.id.startswith("cpu"):
            raise ValueError(
                f"an array on {self.device.id} cannot reach NumPy without a copy"
            )
        host = self._in_place() if copy is False else self.numpy()
        return np.asarray(host, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (type(self), self.numpy(), self.device)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, _, number = self.device.id.partition(":")
        if kind not in DLPACK_DEVICES:
            raise BufferError(f"DLPack has no name for the device {self.device.id}")
        return DLPACK_DEVICES[kind], int(number) if number.isdigit() else 0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("cannot export an array to another device")
        array = self.copy() if copy else self
        if stream is not None and stream > 1 and self.device.is_gpu:
            stream_of_handle(self.device, stream).after(
                self.device.default_stream.record()
            )
        try:
            return _core.to_dlpack(
                array, max_version is not None and max_version[0] >= 1
            )
        except ArgumentError as error:
            raise BufferError(*error.args) from None

    def _interface(self) -> dict[str, Any]:
        address = self._pointer() if self.size else 0
        if not self.device.is_gpu:
            exported[address] = self
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "strides": None if self._spec[3] == "C" else self.strides,
            "data": (address, self.readonly),
            "stream": 1,
        }

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.device.is_gpu:
            raise AttributeError(
                f"an array on {self.device.id} has no __cuda_array_interface__"
            )
        return self._interface()


def unpickle(kind: type[Array], host: HostArray, device: Device) -> Array:
    return kind(upload(host, device), host.dtype)


def empty(
    shape: Any,
    dtype: Any = float,
    order: str = "C",
    *,
    device: Device | str | None = None,
) -> Array:
    """An array whose contents are undefined."""
    if order not in ("C", "F"):
        raise ArgumentError(f"the order must be 'C' or 'F', not {order!r}")
    given = _types.dtype(dtype)
    spec, element = _types.stored(given.base)
    return Array(
        _core.empty(
            as_device(device), spec, as_shape(shape) + given.shape, order == "F"
        ),
        element,
    )


def zeros(
    shape: Any,
    dtype: Any = float,
    order: str = "C",
    *,
    device: Device | str | None = None,
) -> Array:
    array = empty(shape, dtype, order, device=device)
    array._clear(array._queue())
    return array


def full(
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    order: str = "C",
    *,
    device: Device | str | None = None,
) -> Array:
    array = empty(
        shape,
        np.asarray(fill_value).dtype if dtype is None else dtype,
        order,
        device=device,
    )
    array.fill(fill_value)
    return array


def upload(host: HostArray, device: Device) -> Array:
    """A contiguous copy, in Fortran's order if `host` has that."""
    order = "F" if host.flags.f_contiguous and not host.flags.c_contiguous else "C"
    array = empty(host.shape, host.dtype, order, device=device)
    array.copy_from(host)
    return array


def wrap(device: Device, interface: dict[str, Any], dtype: DType, owner: Any) -> Array:
    """The memory that one of NumPy's or CUDA's array interfaces describes."""
    shape, (address, is_read_only) = tuple(interface["shape"]), interface["data"]
    size = dtype.itemsize
    strides = interface.get("strides") or [
        size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))
    ]
    spec, element = _types.stored(dtype)
    if element is not dtype or any(
        s % size for s, extent in zip(strides, shape, strict=True) if extent > 1
    ):
        raise ArgumentError(
            f"a device cannot step through {dtype} with the strides {tuple(strides)}"
        )
    raw = _core.wrap(
        device, address, spec, shape, [stride // size for stride in strides], owner
    )
    return Array(raw._read_only() if is_read_only else raw, dtype)


def pinned(
    shape: Any,
    dtype: Any = float,
    order: Any = "C",
    *,
    device: Device | str | None = None,
) -> HostArray:
    """A NumPy array in pinned memory, which a GPU copies faster."""
    element, extents = _types.dtype(dtype), as_shape(shape)
    _types.stored(element)
    size = math.prod(extents) * element.itemsize
    address, memory = _core.pinned(as_device(device), size)
    interface = {
        "version": 3,
        "shape": (size,),
        "typestr": "|u1",
        "data": (address, False),
    }
    holder = types.SimpleNamespace(memory=memory, __array_interface__=interface)
    return np.ndarray(extents, element, np.asarray(holder), order=order)
