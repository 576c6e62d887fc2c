"""Times the library's plans against PyTorch, on an NVIDIA GPU, with results checked."""

import argparse
import importlib
import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import kdsl

torch: Any = importlib.import_module("torch")
ROUNDS = 7
LENGTH = 1 << 28


class Case(NamedTuple):
    title: str
    ours: Callable[..., Any]  # Takes `out=` and `stream=`.
    theirs: Callable[[], Any]  # Gives what our first output starts with.
    outputs: tuple[Any, ...]
    tolerance: float = 0


def normal(*shape: int, dtype: Any = None) -> Any:
    return torch.randn(shape, device="cuda", dtype=dtype)


def integers(high: int, count: int) -> Any:
    return torch.randint(high, (count,), device="cuda", dtype=torch.int32)


def room(count: Any, dtype: Any = None) -> Any:
    return torch.empty(count, device="cuda", dtype=dtype)


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    return lambda **options: function(*arguments, **options)


def selections() -> Iterator[Case]:
    x, count = normal(LENGTH), room((), torch.int64)
    keep, kept, wide = x > 0, room(LENGTH), room(LENGTH, torch.int64)
    yield Case(
        "select half of 2^28",
        bound(kdsl.extract, keep, x),
        lambda: x[keep],
        (kept, count),
    )
    yield Case(
        "flatnonzero, 2^28 bools",
        bound(kdsl.flatnonzero, keep),
        lambda: keep.nonzero()[:, 0],
        (wide, count),
    )
    keys, firsts = (
        (integers(16, LENGTH) == 0).cumsum(0).int(),
        room(LENGTH, torch.int32),
    )
    yield Case(
        "run lengths of 2^28, 16 on average",
        bound(kdsl.run_lengths, keys),
        lambda: keys.unique_consecutive(return_counts=True)[0],
        (firsts, wide, count),
    )
    mixed = integers(1 << 20, LENGTH)
    yield Case(
        "unique of 2^28", bound(kdsl.unique, mixed), mixed.unique, (firsts, count)
    )


def searches() -> Iterator[Case]:
    for title, x, k in (
        ("top 1,000 of 2^28", normal(LENGTH), 1000),
        ("top 50 of 2048x131072", normal(2048, 1 << 17), 50),
    ):
        shape = (*x.shape[:-1], k)
        yield Case(
            title,
            bound(kdsl.topk, x, k),
            bound(lambda x, k: x.topk(k)[0], x, k),
            (room(shape), room(shape, torch.int64)),
        )
    ordered, values = normal(1 << 20).sort()[0], normal(1 << 26)
    yield Case(
        "searchsorted, 2^26 among 2^20",
        bound(kdsl.searchsorted, ordered, values),
        lambda: torch.searchsorted(ordered, values),
        (room(1 << 26, torch.int64),),
    )


def segments() -> Iterator[Case]:
    data, x = normal(1 << 27), normal(1 << 20)
    columns, ends = (
        integers(len(x), len(data)),
        torch.tensor([0, len(data)], device="cuda"),
    )
    for mean in 16, 4096:
        rows = len(data) // mean
        offsets = torch.cat([ends.int(), integers(len(data), rows - 1)]).sort()[0]
        yield Case(
            f"segmented sum of 2^27, {mean} on average",
            bound(kdsl.segment_reduce, data, offsets),
            bound(
                lambda at: torch.segment_reduce(data, "sum", offsets=at, unsafe=True),
                offsets,
            ),
            (room(rows),),
            1e-4,
        )
        matrix = torch.sparse_csr_tensor(offsets, columns, data, (rows, len(x)))
        yield Case(
            f"CSR product of 2^27, {mean} in a row",
            bound(kdsl.csr_matvec, data, columns, offsets, x),
            bound(matrix.mv, x),
            (room(rows),),
            1e-4,
        )


def norms() -> Iterator[Case]:
    x, functional = normal(32768, 8192, dtype=torch.bfloat16), torch.nn.functional
    weight, bias = normal(2, 8192, dtype=x.dtype)
    out = (torch.empty_like(x),)
    yield Case("copy, 32768x8192 bfloat16", bound(kdsl.copy, x), x.clone, out)
    yield Case(
        "softmax of that", bound(kdsl.softmax, x), lambda: x.softmax(-1), out, 1e-2
    )
    yield Case(
        "layer norm of that",
        bound(kdsl.layer_norm, x, weight, bias),
        lambda: functional.layer_norm(x, [8192], weight, bias),
        out,
        1e-2,
    )
    yield Case(
        "RMS norm of that",
        bound(kdsl.rms_norm, x, weight),
        lambda: functional.rms_norm(x, [8192], weight, 1e-5),
        out,
        1e-2,
    )


def numerics() -> Iterator[Case]:
    a, b = normal(2, LENGTH // 2)
    yield Case(
        "dot product of 2^27",
        bound(kdsl.vecdot, a, b),
        lambda: a.dot(b),
        (room(()),),
        1e-2,
    )
    x = a.view(-1, 1024)
    bins = torch.fft.rfft(x)
    yield Case(
        "rfft, 2^17x1024",
        bound(kdsl.rfft, x),
        lambda: torch.fft.rfft(x),
        (torch.empty_like(bins),),
        1e-5,
    )
    yield Case(
        "irfft of that",
        bound(kdsl.irfft, bins),
        lambda: torch.fft.irfft(bins),
        (torch.empty_like(x),),
        1e-5,
    )


def add_steps(case: Case, builder: kdsl.PlanBuilder) -> None:
    case.ours(
        out=case.outputs if len(case.outputs) > 1 else case.outputs[0], stream=builder
    )


def milliseconds(work: Callable[[], Any]) -> float:
    """The work queues up behind a long kernel, unless it waits for the device."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(1_000_000)
    start.record()
    work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def report(case: Case) -> None:
    builder = kdsl.PlanBuilder("cuda")
    add_steps(case, builder)
    plan = builder.build()
    case.outputs[0].fill_(-1)
    plan()
    expected = case.theirs().flatten()
    error = (case.outputs[0].flatten()[: len(expected)] - expected).abs().max()
    assert error <= case.tolerance * expected.abs().max(), case.title
    rounds = [(milliseconds(plan), milliseconds(case.theirs)) for _ in range(ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {case.title} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.2f} |")


def all_cases() -> Iterator[Case]:
    torch.manual_seed(0)
    for family in selections, searches, segments, norms, numerics:
        yield from family()


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(torch.cuda.get_device_name())
    print("| Work | kdsl, ms | PyTorch, ms | Our speed |\n|---|---|---|---|")
    for case in all_cases():
        report(case)
