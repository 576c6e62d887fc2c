"""Streams and events."""

import concurrent.futures
import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any

from ... import _core
from ..._devices import default_device, stream_of_handle
from ..._errors import ArgumentError, DeviceError
from . import devices

CudaAPIError = DeviceError
USE_NV_BINDING = False


class Stream(_core.Stream):
    @property
    def handle(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.native_handle)

    def __int__(self) -> int:
        return self.native_handle or 1

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.native_handle

    def synchronize(self) -> None:
        self.wait()

    @contextlib.contextmanager
    def auto_synchronize(self) -> Iterator["Stream"]:
        yield self
        self.wait()

    @functools.cached_property
    def _watcher(self) -> concurrent.futures.Executor:
        return concurrent.futures.ThreadPoolExecutor(1)

    def add_callback(
        self, callback: Callable[["Stream", int, Any], Any], arg: Any = None
    ) -> None:
        """Another thread calls it once the work so far is done. Later work does not
        wait."""
        reached = self.record()

        def call() -> None:
            reached.wait()
            callback(self, 0, arg)

        self._watcher.submit(call)

    def async_done(self) -> Any:
        """An awaitable, which gives this stream once the work so far is done."""
        import asyncio

        reached = self.record()

        def wait() -> Stream:
            reached.wait()
            return self

        return asyncio.wrap_future(self._watcher.submit(wait))


def queue_of(stream: Any, device: _core.Device | None = None) -> _core.Stream:
    """Numba writes the default stream as 0."""
    if isinstance(stream, _core.Stream):
        return stream
    if stream:
        raise ArgumentError(f"{stream!r} is not a stream; see cuda.external_stream")
    return (device or default_device()).default_stream


def stream() -> Stream:
    return Stream(default_device().create_stream())


def default_stream() -> Stream:
    return Stream(default_device().default_stream)


def external_stream(ptr: int) -> Stream:
    return Stream(stream_of_handle(default_device(), ptr))


# The default stream orders all that a thread's own would.
legacy_default_stream = per_thread_default_stream = default_stream


class Event:
    _recorded: _core.Event | None = None

    def record(self, stream: Any = 0) -> None:
        self._recorded = queue_of(stream).record()

    def query(self) -> bool:
        return not self._recorded or self._recorded.query()

    def synchronize(self) -> None:
        if self._recorded:
            self._recorded.wait()

    def wait(self, stream: Any = 0) -> None:
        if self._recorded:
            queue_of(stream).after(self._recorded)

    def elapsed_time(self, evtend: "Event") -> float:
        if not self._recorded or not evtend._recorded:
            raise ArgumentError("both events must have been recorded")
        return evtend._recorded.milliseconds_since(self._recorded)


def event(timing: bool = True) -> Event:
    return Event()


def event_elapsed_time(evtstart: Event, evtend: Event) -> float:
    return evtstart.elapsed_time(evtend)


class Driver:
    """What programs ask of Numba's `driver.driver`."""

    @property
    def is_available(self) -> bool:
        return devices.is_available()

    def get_device_count(self) -> int:
        return len(devices.gpus)


driver = Driver()
