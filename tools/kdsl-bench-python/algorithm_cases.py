"""The work that algorithms.py times. Each function takes a number of elements."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from vendor import cub, cufft_real, torch

import kdsl


class Case(NamedTuple):
    size: str
    ours: Callable[..., Any]  # Takes `out=` and `stream=`.
    outputs: tuple[Any, ...]
    peer: str
    # Writes the same outputs, or else gives a tensor that is like the first.
    theirs: Callable[[], Any]
    tolerance: float = 0
    # What our first output must be, where the peer's differs by design.
    expected: Callable[[], Any] | None = None
    # Restores what we sort in place. It is not timed.
    reset: Callable[[], Any] | None = None


def normal(*shape: int, dtype: Any = None) -> Any:
    return torch.randn(shape, device="cuda", dtype=dtype)


def integers(high: int, count: int) -> Any:
    return torch.randint(high, (count,), device="cuda", dtype=torch.int32)


def room(shape: Any, dtype: Any = None) -> Any:
    return torch.empty(shape, device="cuda", dtype=dtype)


def run_keys(n: int) -> Any:
    return (integers(16, n) == 0).cumsum(0).int()


def random_offsets(n: int, mean: int) -> Any:
    """Cuts at random places, so that the lengths fall off exponentially."""
    ends = torch.tensor([0, n], device="cuda", dtype=torch.int32)
    return torch.cat([ends, integers(n, max(n // mean - 1, 0))]).sort()[0]


def select(n: int) -> Case:
    x, out = normal(n), (room(n), room((), torch.int64))
    keep = x > 0
    theirs = cub("Select", x, keep, *out, n)
    return Case(
        "float32, half kept", partial(kdsl.extract, keep, x), out, "CUB", theirs
    )


def partition(n: int) -> Case:
    """CUB reverses the second part, and so need not count the first beforehand."""
    x, out = normal(n), (room(n), room((), torch.int64))
    keep = x > 0
    ours = partial(kdsl.stable_partition, keep, x)
    theirs = cub("Partition", x, keep, *out, n)
    return Case(
        "float32, in halves",
        ours,
        out,
        "CUB",
        theirs,
        expected=lambda: torch.cat([x[keep], x[~keep]]),
    )


def flatnonzero(n: int) -> Case:
    keep, out = normal(n) > 0, (room(n, torch.int64), room((), torch.int64))
    theirs = cub("FlatNonzero", keep, *out, n)
    return Case("bool, half true", partial(kdsl.flatnonzero, keep), out, "CUB", theirs)


def unique(n: int) -> Case:
    x, ordered = integers(max(n // 256, 1), n), room(n, torch.int32)
    out = room(n, torch.int32), room((), torch.int64)
    steps = cub("Sort", x, ordered, n), cub("Unique", ordered, *out, n)

    def theirs() -> None:
        for step in steps:
            step()

    return Case("int32", partial(kdsl.unique, x), out, "CUB", theirs)


def run_lengths(n: int) -> Case:
    keys = run_keys(n)
    out = room(n, torch.int32), room(n, torch.int64), room((), torch.int64)
    theirs = cub("RunLengths", keys, *out, n)
    return Case(
        "int32, runs of 16", partial(kdsl.run_lengths, keys), out, "CUB", theirs
    )


def reduce_by_key(n: int) -> Case:
    keys, x = run_keys(n), normal(n)
    out = room(n, torch.int32), room(n), room((), torch.int64)
    ours, theirs = (
        partial(kdsl.reduce_by_key, keys, x),
        cub("SumByKey", keys, x, *out, n),
    )
    return Case("float32, runs of 16", ours, out, "CUB", theirs, 1e-5)


def segment_sum(mean: int, n: int) -> Case:
    x, offsets = normal(n), random_offsets(n, mean)
    out = room(len(offsets) - 1)
    ours = partial(kdsl.segment_reduce, x, offsets)
    theirs = cub("SegmentedSum", x, offsets, out, len(out))
    return Case("float32", ours, (out,), "CUB", theirs, 1e-4)


def segment_scan(n: int) -> Case:
    """CUB's takes a key for each element, and ours the offsets."""
    x, offsets, out = normal(n), random_offsets(n, 16), room(n)
    keys = torch.repeat_interleave(offsets.diff()).int()
    ours, theirs = (
        partial(kdsl.segment_scan, x, offsets),
        cub("ScanByKey", keys, x, out, n),
    )
    return Case("float32, segments of 16", ours, (out,), "CUB", theirs, 1e-5)


def segment_sort(mean: int, n: int) -> Case:
    x, offsets, keys = normal(n), random_offsets(n, mean), room(n)
    ours = partial(kdsl.segment_sort, keys, offsets)
    theirs = cub("SegmentedSort", x, offsets, keys, n, len(offsets) - 1)
    return Case("float32", ours, (keys,), "CUB", theirs, reset=partial(keys.copy_, x))


def sort_pairs(n: int) -> Case:
    pairs = torch.stack([integers(2**31 - 1, n), integers(2**31 - 1, n)])
    work = torch.empty_like(pairs)
    keys, values = work
    ours = partial(kdsl.sort_pairs, keys, values)
    theirs = cub("SortPairs", pairs[0], keys, pairs[1], values, n)
    reset = partial(work.copy_, pairs)
    return Case("int32 and int32", ours, (keys, values), "CUB", theirs, reset=reset)


def topk(k: int, length: int, n: int) -> Case:
    x = normal(n).view(-1, min(length, n))
    out = room((len(x), k)), room((len(x), k), torch.int64)
    size = f"float32, top {k:,}" + (f" of each {length:,}" if length < n else "")
    return Case(size, partial(kdsl.topk, x, k), out, "PyTorch", lambda: x.topk(k)[0])


def searchsorted(n: int) -> Case:
    ordered, x = normal(max(n // 256, 1)).sort()[0], normal(n)
    ours = partial(kdsl.searchsorted, ordered, x)
    theirs = partial(torch.searchsorted, ordered, x)
    return Case(
        "float32, among 1/256 as many", ours, (room(n, torch.int64),), "PyTorch", theirs
    )


def csr(mean: int, is_banded: bool, n: int) -> Case:
    """The columns are anywhere among 2^20, or else within 1024 of a diagonal."""
    data, offsets, x = normal(n), random_offsets(n, mean), normal(min(n, 1 << 20))
    columns = integers(1024 if is_banded else len(x), n)
    if is_banded:
        columns += (torch.arange(n, device="cuda") * (len(x) - 1024) // n).int()
    rows = len(offsets) - 1
    matrix = torch.sparse_csr_tensor(offsets, columns, data, (rows, len(x)))
    ours = partial(kdsl.csr_matvec, data, columns, offsets, x)
    return Case("float32", ours, (room(rows),), "cuSPARSE", partial(matrix.mv, x), 1e-4)


def dot(n: int) -> Case:
    a, b = normal(n) + 1, normal(n) + 1
    ours = partial(kdsl.vecdot, a, b)
    return Case("float32", ours, (room(()),), "cuBLAS", partial(a.dot, b), 1e-4)


def rfft(n: int) -> Case:
    x, out = normal(n // 1024, 1024), room((n // 1024, 513), torch.complex64)
    ours = partial(kdsl.rfft, x)
    return Case(
        "float32, rows of 1024", ours, (out,), "cuFFT", cufft_real(x, out), 1e-5
    )


def irfft(n: int) -> Case:
    x = normal(n // 1024, 1024)
    bins, out = torch.fft.rfft(x), torch.empty_like(x)
    ours, theirs = partial(kdsl.irfft, bins), cufft_real(bins.clone(), out)
    return Case("float32, rows of 1024", ours, (out,), "cuFFT", theirs, 1e-5, lambda: x)


def normalize(name: str, n: int) -> Case:
    """The peer is a copy, which moves the same bytes."""
    x = normal(n, dtype=torch.bfloat16).view(-1, min(n, 8192))
    extras = {"softmax": 0, "rms_norm": 1, "layer_norm": 2}[name]
    weights = normal(extras, x.shape[1], dtype=x.dtype)
    options = [x.shape[1:], *weights, 1e-5] if extras else [-1]
    expected = partial(getattr(torch.nn.functional, name), x, *options)
    ours, out = partial(getattr(kdsl, name), x, *weights), torch.empty_like(x)
    size = "bfloat16, rows of 8192"
    return Case(size, ours, (out,), "a copy", partial(out.copy_, x), 1e-2, expected)


CASES: dict[str, Callable[[int], Case]] = {
    "select": select,
    "partition": partition,
    "flatnonzero": flatnonzero,
    "unique": unique,
    "run-lengths": run_lengths,
    "reduce-by-key": reduce_by_key,
    "segment-sum-16": partial(segment_sum, 16),
    "segment-sum-4096": partial(segment_sum, 4096),
    "segment-scan": segment_scan,
    "segment-sort-16": partial(segment_sort, 16),
    "segment-sort-256": partial(segment_sort, 256),
    "segment-sort-4096": partial(segment_sort, 4096),
    "sort-pairs": sort_pairs,
    "topk": partial(topk, 1000, 1 << 40),
    "topk-rows": partial(topk, 50, 1 << 17),
    "searchsorted": searchsorted,
    "csr-16": partial(csr, 16, False),
    "csr-4096": partial(csr, 4096, False),
    "csr-banded-16": partial(csr, 16, True),
    "dot": dot,
    "rfft": rfft,
    "irfft": irfft,
    "softmax": partial(normalize, "softmax"),
    "layer-norm": partial(normalize, "layer_norm"),
    "rms-norm": partial(normalize, "rms_norm"),
}
