"""Stands in for `numba.cuda`, on every device. See docs/porting.md."""

# ruff: noqa: F401, F403
# mypy: implicit-reexport

from .. import _source
from . import cudadrv, libdevice, random
from ._intrinsics import *
from .api import (
    as_cuda_array,
    device_array,
    device_array_like,
    from_cuda_array_interface,
    is_cuda_array,
    managed_array,
    mapped,
    mapped_array,
    mapped_array_like,
    pinned,
    pinned_array,
    pinned_array_like,
    to_device,
)
from .args import In, InOut, Out
from .cudadrv import devicearray, devices, driver
from .cudadrv.devices import (
    close,
    current_context,
    defer_cleanup,
    detect,
    get_current_device,
    gpus,
    is_available,
    is_float16_supported,
    list_devices,
    profile_start,
    profile_stop,
    profiling,
    require_context,
    select_device,
    synchronize,
)
from .cudadrv.driver import (
    default_stream,
    event,
    event_elapsed_time,
    external_stream,
    legacy_default_stream,
    per_thread_default_stream,
    stream,
)
from .cudadrv.error import CudaSupportError
from .dispatcher import jit
from .reduction import Reduce, reduce
from .vectorizers import guvectorize, vectorize

_source.watch_exec()
