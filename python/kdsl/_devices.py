"""The default device, and what may stand for a device or a stream."""

import functools
import os
from typing import Any

from ._core import Device, Stream, set_host_device
from ._errors import ArgumentError

chosen: Device | None = None


@functools.cache
def open_device(name: str) -> Device:
    """Keeps it open, with its pool and its loaded kernels."""
    return Device(name)


def default_device() -> Device:
    """Where work runs unless its arrays decide: `KDSL_DEVICE`, or else "auto"."""
    device = chosen or open_device(os.environ.get("KDSL_DEVICE") or "auto")
    set_host_device(device if device.id.startswith("cpu") else None)
    return device


def set_default_device(device: Device | str | None) -> None:
    """None goes back to `KDSL_DEVICE`."""
    global chosen
    chosen = None if device is None else as_device(device)
    set_host_device(None)


def as_device(device: Device | str | None) -> Device:
    if device is None:
        return default_device()
    if not isinstance(device, Device | str):
        raise ArgumentError(
            f"a device is a kdsl.Device or a name such as 'cuda:0', not {device!r}"
        )
    return open_device(device) if isinstance(device, str) else device


def synchronize(device: Device | str | None = None) -> None:
    """Waits for all of a device's work."""
    as_device(device).wait()


def stream_of_handle(device: Device, handle: int) -> Stream:
    """Array protocols call the default stream 1, as CUDA's legacy handle does."""
    return device.wrap_stream(handle if handle > 1 and device.is_gpu else 0)


def foreign_handle(stream: Any) -> int:
    """Of a stream of PyTorch's, CuPy's or CUDA Python's, or a plain handle."""
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        return int((protocol() if callable(protocol) else protocol)[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or handle < 0:
        raise ArgumentError(f"{stream!r} is not a stream")
    return handle
