"""Numba's random numbers, with the same sequences."""

import functools
from typing import Any

import numpy as np

from .. import _core
from .._files import LoadedKernel
from .._nodes import Node, device_name
from .api import device_array
from .cudadrv.devicearray import DeviceNDArray

xoroshiro128p_dtype = xoroshiro128p_type = np.dtype(
    [("s0", np.uint64), ("s1", np.uint64)], align=True
)

init_xoroshiro128p_state = device_name("kdsl.cuda.random.init_xoroshiro128p_state")
uint64_to_unit_float32 = device_name("kdsl.cuda.random.uint64_to_unit_float32")
uint64_to_unit_float64 = device_name("kdsl.cuda.random.uint64_to_unit_float64")
xoroshiro128p_jump = device_name("kdsl.cuda.random.xoroshiro128p_jump")
xoroshiro128p_next = device_name("kdsl.cuda.random.xoroshiro128p_next")
xoroshiro128p_normal_float32 = device_name(
    "kdsl.cuda.random.xoroshiro128p_normal_float32"
)
xoroshiro128p_normal_float64 = device_name(
    "kdsl.cuda.random.xoroshiro128p_normal_float64"
)
xoroshiro128p_uniform_float32 = device_name(
    "kdsl.cuda.random.xoroshiro128p_uniform_float32"
)
xoroshiro128p_uniform_float64 = device_name(
    "kdsl.cuda.random.xoroshiro128p_uniform_float64"
)


@functools.cache
def seeder() -> LoadedKernel:
    return LoadedKernel(
        _core.Module.empty().kernel_of(
            Node("library", "numba.xoroshiro", "seed_states").constant
        ),
        (seeder, ()),
    )


def init_xoroshiro128p_states(
    states: Any, seed: int, subsequence_start: int = 0, stream: Any = 0
) -> None:
    """The work is serial, so the processor does it."""
    host = np.empty(len(states), xoroshiro128p_dtype)
    seeder()[1, 1, "cpu"](
        host.view(np.uint64).reshape(-1, 2), int(seed) % 2**64, int(subsequence_start)
    )
    states.copy_to_device(host, stream=stream)


def create_xoroshiro128p_states(
    n: int, seed: int, subsequence_start: int = 0, stream: Any = 0
) -> DeviceNDArray:
    states = device_array(n, xoroshiro128p_dtype, stream=stream)
    init_xoroshiro128p_states(states, seed, subsequence_start, stream)
    return states
