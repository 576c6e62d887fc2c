"""Chooses a call's device and stream, and brings its arrays there and back."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from . import _foreign, _types
from ._array import Array, HostArray, address_of, upload, wrap
from ._core import Device, Stream
from ._devices import (
    as_device,
    default_device,
    foreign_handle,
    open_device,
    stream_of_handle,
)
from ._errors import ArgumentError


def is_array(value: Any) -> bool:
    return isinstance(value, Array | np.ndarray) or _foreign.is_foreign(value)


def is_usable(host: HostArray) -> bool:
    """Whether a kernel can take it as it lies."""
    element = _types.stored(host.dtype)[1]
    steps = (
        stride
        for stride, extent in zip(host.strides, host.shape, strict=True)
        if extent > 1
    )
    alignment = min(
        _types.dtype_of(_types.stored(element)[0]).alignment, element.itemsize
    )
    return (
        element is host.dtype
        and address_of(host) % alignment == 0
        and not any(s % host.itemsize for s in steps)
    )


def overlapping(hosts: Iterable[HostArray]) -> list[list[HostArray]]:
    """Groups of arrays whose bytes lie among each other's."""
    groups: list[list[HostArray]] = []
    reach = 0
    for host in sorted(hosts, key=np.lib.array_utils.byte_bounds):
        low, high = np.lib.array_utils.byte_bounds(host)
        if not groups or low >= reach:
            groups.append([])
        groups[-1].append(host)
        reach = max(reach, high)
    return groups


class Placement:
    """One call of a kernel, an algorithm or a plan. Use it in a `with` statement.

    `where` is what the caller gave for a stream: None, a stream of any library, a
    device, or a plan's builder. `arrays` are all that the call takes.
    """

    def __init__(self, where: Any, arrays: Sequence[Any]) -> None:
        own = [a for a in arrays if isinstance(a, Array)]
        foreign = {
            id(a): (a, _foreign.device_of(a)) for a in arrays if _foreign.is_foreign(a)
        }
        self.builder: Any = (
            where
            if hasattr(where, "temporary")
            else next((a._builder for a in own if a._builder), None)
        )
        self.device = self.choose_device(
            where, own, [device for _, device in foreign.values()]
        )
        theirs = [
            s
            for a, device in foreign.values()
            if (s := _foreign.current_stream(a, device))
        ]
        self.stream = self.choose_stream(where, theirs)
        # Whether the caller works with NumPy alone, and so expects its arrays back.
        self.is_numpy = not own and not foreign and not self.builder

        # The other streams whose later work must see this call's results. Our own
        # arrays live in the order of the default stream.
        self.others = [
            s
            for s in theirs[:1]
            if s.device == self.device and s.native_handle != self.stream.native_handle
        ]
        if self.stream.is_wrapped:
            self.others.append(self.device.default_stream)
        for other in self.others if not self.builder else ():
            self.stream.after(other.record())

        self.placed: dict[int, Array] = {id(a): a for a in own}
        self.copies: list[tuple[HostArray, Array]] = []
        hosts = {id(a): a for a in arrays if isinstance(a, np.ndarray)}
        for key, (value, device) in foreign.items():
            self.placed[key] = _foreign.borrow(value, self.stream)
            if device.id == "cpu" and self.device != device:
                hosts[key] = self.placed[key]._in_place()
        placed = self.place(hosts.values())
        self.placed |= {key: placed[id(host)] for key, host in hosts.items()}
        self.written: list[Array] = []

    def choose_device(
        self, where: Any, own: list[Array], foreign: list[Device]
    ) -> Device:
        if self.builder:
            return as_device(self.builder.device)
        if isinstance(where, Stream):
            return where.device
        if isinstance(where, Device | str):
            return as_device(where)
        homes = [a.device for a in own] + [
            device for device in foreign if device.id != "cpu"
        ]
        if homes or not foreign:
            return homes[0] if homes else default_device()
        return (
            default_device()
            if default_device().id.startswith("cpu")
            else open_device("cpu")
        )

    def choose_stream(self, where: Any, theirs: list[Stream]) -> Stream:
        if isinstance(where, Stream):
            return where
        if (
            where is None
            or isinstance(where, Device | str)
            or self.builder
            or (isinstance(where, int) and not where)
        ):
            return (
                theirs[0]
                if theirs and theirs[0].device == self.device
                else self.device.default_stream
            )
        return stream_of_handle(self.device, foreign_handle(where))

    def place(self, hosts: Iterable[HostArray]) -> dict[int, Array]:
        placed = {}
        is_here = self.device.id.startswith("cpu")
        for group in overlapping(hosts):
            if self.builder and not is_here:
                raise ArgumentError(
                    "a plan on this device cannot hold a NumPy array; use "
                    "kdsl.asarray, or a parameter"
                )
            if all(map(is_usable, group)) and (is_here or len(group) > 1):
                arrays = (
                    [
                        wrap(self.device, h.__array_interface__, h.dtype, h)
                        for h in group
                    ]
                    if is_here
                    else self.copy_together(group)
                )
            elif self.builder or any(
                np.shares_memory(a, b) for i, a in enumerate(group) for b in group[:i]
            ):
                raise ArgumentError(
                    "an array that is not aligned must be copied, so it cannot "
                    "overlap another, or be in a plan"
                )
            else:
                arrays = [upload(host, self.device) for host in group]
            for host, array in zip(group, arrays, strict=True):
                placed[id(host)] = array if host.flags.writeable else array.read_only()
                if (
                    not is_here
                    or not is_usable(host)
                    or (array._buffer_size and array._pointer() != address_of(host))
                ):
                    self.copies.append((host, placed[id(host)]))
        return placed

    def copy_together(self, group: list[HostArray]) -> list[Array]:
        """Arrays that overlap on the host must do so on the device."""
        bounds = [np.lib.array_utils.byte_bounds(host) for host in group]
        low, high = bounds[0][0] & ~15, max(end for _, end in bounds)
        interface = {"data": (low, True), "shape": (high - low,)}
        span = upload(
            wrap(open_device("cpu"), interface, np.dtype("u1"), group)._in_place(),
            self.device,
        )
        return [
            Array(
                span._view(
                    _types.stored(h.dtype)[0], h.shape, h.strides, address_of(h) - low
                ),
                h.dtype,
            )
            for h in group
        ]

    def read(self, value: Any) -> Array:
        array = self.placed[id(value)]
        if not _types.from_dtype(array.dtype):
            raise ArgumentError(f"kernels have no type for the dtype {array.dtype}")
        return array

    def write(self, value: Any) -> Array:
        self.written.append(self.read(value))
        return self.written[-1]

    def result(self, raw: Any, like: Any = None) -> Any:
        """A new array, as NumPy's if the caller gave only such. `like` may be its
        dtype."""
        array = Array(
            raw,
            like
            if isinstance(like, np.dtype)
            and like.names
            and _types.stored(like)[1] is like
            and _types.stored(like)[0] == raw._spec[1]
            else None,
        )
        if not self.is_numpy:
            return array
        self.stream.wait()
        return (
            array._in_place() if self.device.id.startswith("cpu") else array.numpy()
        )[()]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: Any, *_: Any) -> None:
        for other in self.others if not self.builder else ():
            other.after(self.stream.record())
        if failure or not self.copies:
            return
        self.stream.wait()
        for host, array in self.copies:
            if not any(array is each for each in self.written):
                continue
            if host.flags.c_contiguous and host.dtype == array.dtype:
                array._read(address_of(host), self.stream)
            else:
                host[...] = array.numpy()
