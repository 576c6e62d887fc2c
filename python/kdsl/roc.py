"""Stands in for `numba.roc`, on every device. See docs/porting.md."""

# ruff: noqa: F401
# mypy: implicit-reexport

from typing import Any

from ._kernel import decorate
from ._nodes import device_name
from ._numba import Dispatcher, check_options
from .cuda import device_array, device_array_like, is_available, stream, to_device
from .cuda import pinned_array as coarsegrain_array
from .cuda import pinned_array as finegrain_array

CLK_GLOBAL_MEM_FENCE = device_name("kdsl.roc.CLK_GLOBAL_MEM_FENCE")
CLK_LOCAL_MEM_FENCE = device_name("kdsl.roc.CLK_LOCAL_MEM_FENCE")
activelanepermute_wavewidth = device_name("kdsl.roc.activelanepermute_wavewidth")
atomic = device_name("kdsl.roc.atomic")
barrier = device_name("kdsl.roc.barrier")
ds_bpermute = device_name("kdsl.roc.ds_bpermute")
ds_permute = device_name("kdsl.roc.ds_permute")
get_global_id = device_name("kdsl.roc.get_global_id")
get_global_size = device_name("kdsl.roc.get_global_size")
get_group_id = device_name("kdsl.roc.get_group_id")
get_local_id = device_name("kdsl.roc.get_local_id")
get_local_size = device_name("kdsl.roc.get_local_size")
get_num_groups = device_name("kdsl.roc.get_num_groups")
get_work_dim = device_name("kdsl.roc.get_work_dim")
local = device_name("kdsl.roc.local")
mem_fence = device_name("kdsl.roc.mem_fence")
shared = device_name("kdsl.roc.shared")
wavebarrier = device_name("kdsl.roc.wavebarrier")


class ROCDispatcher(Dispatcher):
    _spelling, _decorator = "roc", "kdsl.roc.jit"


def jit(signature: Any = None, device: bool = False, **options: Any) -> Any:
    """Makes a kernel, or with `device=True` a device function."""
    check_options(options)
    return decorate(ROCDispatcher, signature, options | {"device": device})
