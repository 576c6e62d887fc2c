"""Times the library's calls on `cpu` against NumPy's on one thread, with results
checked.

Both take and give NumPy arrays. A figure is the fastest of rounds, taken in turn.
"""

import argparse
import os
import statistics
import timeit
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "KDSL_DEVICE": "cpu"}

import numpy as np

import kdsl

ROUNDS = 9


class Case(NamedTuple):
    title: str
    ours: Callable[..., Any]
    theirs: Callable[..., Any]
    arguments: tuple[Any, ...]


def all_cases() -> Iterator[Case]:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Any:
        return random.standard_normal(shape, np.float32)

    def signal(length: int) -> Any:
        return normal(2 * length).view(np.complex64)

    x, square = normal(1 << 24), normal(1024, 1024)
    yield Case("sum of 2^24", kdsl.sum, np.sum, (x,))
    yield Case("argmax of 2^24", kdsl.argmax, np.argmax, (x,))
    yield Case("cumsum of 2^24", kdsl.cumsum, np.cumsum, (x,))
    yield Case("sort of 2^22", kdsl.sort, np.sort, (x[: 1 << 22],))
    yield Case("sort of 4096 rows of 1024", kdsl.sort, np.sort, (normal(4096, 1024),))
    yield Case("matmul, 1024³", kdsl.matmul, np.matmul, (square, square))
    yield Case("FFT of 2^20 complex64", kdsl.fft, np.fft.fft, (signal(1 << 20),))
    yield Case("FFT of 100,003 complex64", kdsl.fft, np.fft.fft, (signal(100_003),))


def report(case: Case) -> float:
    wide = [each.astype(np.result_type(each, np.float64)) for each in case.arguments]
    expected = case.theirs(*wide)
    error = np.abs(case.ours(*case.arguments) - expected).max()
    assert error <= 1e-5 * np.abs(expected).max(), case.title

    def milliseconds(work: Callable[..., Any]) -> float:
        return 1e3 * timeit.timeit(lambda: work(*case.arguments), number=1)

    rounds = [
        (milliseconds(case.ours), milliseconds(case.theirs)) for _ in range(ROUNDS)
    ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"| {case.title} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.2f} |")
    return float(theirs / ours)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", default="1", help="kdsl's (default: 1)")
    os.environ["KDSL_CPU_THREADS"] = parser.parse_args().threads
    print("| Work | kdsl, ms | NumPy, ms | Our speed |\n|---|---|---|---|")
    mean = statistics.geometric_mean([report(case) for case in all_cases()])
    print(f"| Geometric mean | | | {mean:.2f} |")
