"""The current device, which is kdsl's default one."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ... import _core, _devices
from ..._errors import NoDeviceError

T = TypeVar("T")


class Device:
    """It is its own context. In a `with` statement, it is the current one."""

    WARP_SIZE = 32

    def __init__(self, raw: _core.Device) -> None:
        self.raw, self.device, self.name = raw, self, raw.name.encode()
        number = raw.id.partition(":")[2]
        self.id = int(number) if number.isdigit() else 0
        # Elsewhere, the first version that has all that kdsl offers.
        chip = re.match(r"sm_(\d+)(\d)", raw.target)
        self.compute_capability = (int(chip[1]), int(chip[2])) if chip else (7, 0)
        self.MULTIPROCESSOR_COUNT = raw.compute_units
        self.MAX_THREADS_PER_BLOCK = raw.max_group_size
        self.MAX_SHARED_MEMORY_PER_BLOCK = raw.shared_bytes
        self.MAX_BLOCK_DIM_X, self.MAX_BLOCK_DIM_Y, self.MAX_BLOCK_DIM_Z = raw.max_block
        self.MAX_GRID_DIM_X, self.MAX_GRID_DIM_Y, self.MAX_GRID_DIM_Z = raw.max_grid
        self.supports_float16 = True
        # Programs clear this to free memory, but nothing is ever put off.
        self.deallocations: list[Any] = []
        self._before: list[_core.Device | None] = []

    def __enter__(self) -> None:
        self._before.append(_devices.chosen)
        _devices.set_default_device(self.raw)

    def __exit__(self, *_: Any) -> None:
        _devices.set_default_device(self._before.pop())

    def __repr__(self) -> str:
        return f"<device {self.raw.id}: {self.raw.name}>"

    def synchronize(self) -> None:
        self.raw.wait()

    def reset(self) -> None:
        """Arrays stay valid, and give their memory back when they are dropped."""
        self.raw.wait()


@functools.cache
def wrap(raw: _core.Device) -> Device:
    return Device(raw)


def get_current_device() -> Device:
    return wrap(_devices.default_device())


class DeviceList:
    """The GPUs of the current device's vendor, or else that device alone."""

    def _all(self) -> list[Device]:
        current = _devices.default_device()
        kind = current.id.partition(":")[0] + ":"
        names = (
            [name for name in _core.Device.names() if name.startswith(kind)]
            if current.is_gpu
            else [current.id]
        )
        return [wrap(_devices.open_device(name)) for name in names]

    def __getitem__(self, number: int) -> Device:
        return self._all()[number]

    def __len__(self) -> int:
        return len(self._all())

    def __iter__(self) -> Iterator[Device]:
        return iter(self._all())

    @property
    def current(self) -> Device:
        return get_current_device()


gpus = DeviceList()


def list_devices() -> DeviceList:
    return gpus


def select_device(device_id: int) -> Device:
    device = gpus[device_id]
    _devices.set_default_device(device.raw)
    return device


def current_context(devnum: int | None = None) -> Device:
    return get_current_device() if devnum is None else select_device(devnum)


def is_available() -> bool:
    """True without a GPU too, since kernels then run on the CPU."""
    try:
        get_current_device()
    except NoDeviceError:
        return False
    return True


def is_float16_supported() -> bool:
    return True


def detect() -> bool:
    print(f"Found {len(gpus)} CUDA devices")
    for device in gpus:
        print(f"id {device.id}  {device.raw.name} ({device.raw.id})  [SUPPORTED]")
    return True


def synchronize() -> None:
    _devices.synchronize()


def require_context(function: Callable[..., T]) -> Callable[..., T]:
    return function


# Nothing needs closing, dropping an array never waits, and a profiler sees all work.
close = profile_start = profile_stop = synchronize
defer_cleanup = profiling = contextlib.nullcontext
