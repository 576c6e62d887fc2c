"""The arrays of other libraries, by DLPack and `__cuda_array_interface__`."""

import sys
from typing import Any

import numpy as np

from . import _core, _types
from ._array import Array, exported, upload, wrap
from ._core import Device, Stream
from ._devices import as_device, default_device, open_device, stream_of_handle
from ._errors import ArgumentError

GPUS = {2: "cuda", 13: "cuda", 10: "hip"}


def is_foreign(value: Any) -> bool:
    if isinstance(value, Array | np.ndarray | type):
        return False
    return hasattr(type(value), "__dlpack__") or hasattr(
        value, "__cuda_array_interface__"
    )


def needs_interface(value: Any) -> bool:
    """DLPack has no records, and CuPy gives it negative strides as huge ones."""
    if not hasattr(type(value), "__dlpack__"):
        return True
    is_cupy = _types.is_from(value, "cupy")
    return is_cupy and bool(value.dtype.names or min(value.strides, default=0) < 0)


def device_at(address: int) -> Device:
    """`__cuda_array_interface__` does not say whose memory it describes."""
    if (own := exported.get(address)) is not None:
        return own.device
    device = default_device()
    return device if device.is_gpu or not address else open_device("cuda")


def device_of(value: Any) -> Device:
    if not hasattr(type(value), "__dlpack__"):
        return device_at(value.__cuda_array_interface__["data"][0])
    kind, number = value.__dlpack_device__()
    return open_device(f"{GPUS[kind]}:{number}" if kind in GPUS else "cpu")


def current_stream(value: Any, device: Device) -> Stream | None:
    """The stream on which the array's library is queueing work, if it tells."""
    if not device.is_gpu:
        return None
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return stream_of_handle(
            device, torch.cuda.current_stream(value.device).cuda_stream
        )
    if _types.is_from(value, "jaxlib"):
        return None
    handle = getattr(value, "__cuda_array_interface__", {}).get("stream")
    return stream_of_handle(device, handle) if handle else None


def from_interface(
    interface: dict[str, Any], owner: Any, device: Device, stream: Stream | None
) -> Array:
    """Work on `stream` waits for that which the interface names."""
    if interface.get("mask") is not None:
        raise NotImplementedError("Masked arrays are not supported")
    address = interface["data"][0]
    dtype = np.dtype(interface["typestr"])
    if dtype.kind == "V" and "descr" in interface:
        dtype = np.lib.format.descr_to_dtype(interface["descr"])
    if stream and device.is_gpu and (handle := interface.get("stream")):
        theirs = stream_of_handle(device, handle)
        if theirs.native_handle != stream.native_handle:
            stream.after(theirs.record())
    return wrap(device, interface, dtype, (owner, exported.get(address)))


def borrow(value: Any, stream: Stream) -> Array:
    """The same memory. Work on `stream` waits until the contents are there."""
    if needs_interface(value):
        return from_interface(
            value.__cuda_array_interface__, value, device_of(value), stream
        )
    if getattr(value, "requires_grad", False):
        value = value.detach()
    is_lazy = hasattr(value, "resolve_neg") and (value.is_neg() or value.is_conj())
    if is_lazy:
        value = value.resolve_conj().resolve_neg()
    options = {}
    if stream.device.is_gpu and value.__dlpack_device__()[0] in GPUS:
        options["stream"] = stream.native_handle or int(
            stream.device.id.startswith("cuda")
        )
    try:
        capsule = value.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        capsule = value.__dlpack__(**options)
    raw = _core.from_dlpack(capsule)
    # JAX's arrays never change, but its capsules do not say so.
    return Array(
        raw._read_only() if is_lazy or _types.is_from(value, "jaxlib") else raw
    )


def asarray(a: Any, dtype: Any = None, *, device: Device | str | None = None) -> Array:
    """`a` on a device. An array that is there already is shared, and any other
    copied."""
    if is_foreign(a):
        a = borrow(a, device_of(a).default_stream)
    element = None if dtype is None else _types.dtype(dtype)
    if isinstance(a, Array):
        target = a.device if device is None else as_device(device)
        if target == a.device and (element is None or element == a.dtype):
            return a
        return upload(np.asarray(a.numpy(), element), target)
    return upload(np.asarray(a, element), as_device(device))


def from_dlpack(x: Any) -> Array:
    """Shares the memory of any array that has `__dlpack__`."""
    if not hasattr(x, "__dlpack__"):
        raise ArgumentError(
            f"an object of the class {type(x).__name__} has no __dlpack__"
        )
    return x if isinstance(x, Array) else borrow(x, device_of(x).default_stream)
