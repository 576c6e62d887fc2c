"""Calls CUB and cuFFT on PyTorch's tensors, in the default stream."""

import ctypes
import importlib
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

torch: Any = importlib.import_module("torch")
REAL_TO_COMPLEX, COMPLEX_TO_REAL = 0x2A, 0x2C


def call(function: Any, *arguments: Any) -> None:
    if status := function(*arguments):
        raise RuntimeError(f"{function.__name__} gave error {status}")


def in_c(argument: Any) -> Any:
    is_tensor = isinstance(argument, torch.Tensor)
    return ctypes.c_void_p(argument.data_ptr()) if is_tensor else argument


@cache
def cub_module() -> ctypes.CDLL:
    """It lies beside kdsl-bench, which must be on the PATH."""
    return ctypes.CDLL(f"{Path(shutil.which('kdsl-bench') or 'kdsl-bench')}-cub.so")


def cub(name: str, *arguments: Any) -> Callable[[], None]:
    """A function of tools/kdsl-bench/Contenders/Cub.cu, with its temporary memory."""
    function, size = cub_module()[f"cub{name}"], ctypes.c_size_t()
    call(function, None, ctypes.byref(size), *map(in_c, arguments))
    space = torch.empty(size.value, device="cuda", dtype=torch.uint8)
    return lambda: call(
        function, in_c(space), ctypes.byref(size), *map(in_c, arguments)
    )


def cufft_real(source: Any, target: Any) -> Callable[[], None]:
    """Transforms each row to or from complex numbers, and does not normalise."""
    library, handle = ctypes.CDLL("libcufft.so.12"), ctypes.c_int()
    is_inverse = source.is_complex()
    rows, length = (target if is_inverse else source).shape
    kind = COMPLEX_TO_REAL if is_inverse else REAL_TO_COMPLEX
    call(library.cufftPlan1d, ctypes.byref(handle), length, kind, rows)
    function = library.cufftExecC2R if is_inverse else library.cufftExecR2C
    return lambda: call(function, handle, in_c(source), in_c(target))
