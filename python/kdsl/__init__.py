"""GPU kernels in Python, for AMD, NVIDIA and the CPU. See docs/python.md."""

# ruff: noqa: F401, F403
# mypy: implicit-reexport

from ._algorithms.linalg import attention, csr_matvec, matmul, vecdot
from ._algorithms.primitives import (
    argmax,
    argmin,
    bincount,
    copy,
    cumsum,
    histogram,
    map,
    max,
    min,
    reduce,
    scan,
    sum,
    transpose,
)
from ._algorithms.ragged import Probes, RaggedArray, ragged_gemv
from ._algorithms.segments import segment_reduce, segment_scan, segment_sort
from ._algorithms.selections import (
    extract,
    flatnonzero,
    reduce_by_key,
    run_lengths,
    stable_partition,
    unique,
)
from ._algorithms.sorts import argsort, searchsorted, sort, sort_pairs, topk
from ._algorithms.spectra import clicks, fft, fftn, ifft, ifftn, irfft, rfft
from ._algorithms.stats import fill_random, kde, layer_norm, rms_norm, softmax
from ._array import Array, empty, full, pinned, zeros
from ._core import Device, Event, Stream, Trial, TuningResult
from ._core import version as __version__
from ._devices import default_device, set_default_device, synchronize
from ._errors import (
    ArgumentError,
    CheckError,
    CompileError,
    DeviceError,
    Error,
    FileError,
    KernelAssertionError,
    KernelIndexError,
    KernelWarning,
    LaunchError,
    NoDeviceError,
    OutOfMemoryError,
)
from ._files import Module, load
from ._foreign import asarray, from_dlpack
from ._kernel import Kernel, device, kernel
from ._language import *
from ._plan import Plan, PlanBuilder
from ._transforms import Index, Input, Output, Whole
from ._tuner import tune, tune_plan, tuned
from ._types import Type, dtype


def __getattr__(name: str) -> object:
    """`kdsl.cuda` and `kdsl.roc` are imported when they are first named."""
    if name not in ("cuda", "roc"):
        raise AttributeError(f"module 'kdsl' has no attribute '{name}'")
    return __import__(f"kdsl.{name}", fromlist=["jit"])
