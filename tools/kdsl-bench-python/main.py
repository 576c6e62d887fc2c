"""Times the Python package against C++, PyTorch and numba-cuda, on an NVIDIA GPU.

Results are checked. A figure is the median of rounds that the contenders take in turn.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# First calls must compile.
os.environ |= {"KDSL_CACHE_SIZE": "0", "CUDA_CACHE_DISABLE": "1", "KDSL_DEVICE": "cuda"}
os.environ["NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS"] = "0"

import numpy as np
from typical_kernels import Case, make_cases

import kdsl

ROUNDS = 9


def medians(contenders: dict[str, Callable[[], float]]) -> dict[str, float]:
    rounds = [[measure() for measure in contenders.values()] for _ in range(ROUNDS)]
    return dict(
        zip(contenders, map(statistics.median, zip(*rounds, strict=True)), strict=True)
    )


def queueing(launch: Callable[[], Any], count: int = 500) -> Callable[[], float]:
    """Microseconds for a call, in a run too short to fill the driver's queue."""

    def measure() -> float:
        kdsl.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            launch()
        return (time.perf_counter() - start) / count * 1e6

    launch()
    return measure


def time_launches(ours: Any, theirs: Any, cpp_bench: Path) -> None:
    torch: Any = importlib.import_module("torch")

    @kdsl.kernel
    def saxpy(a: kdsl.float32, x: Any, y: Any) -> None:  # type: ignore[valid-type]
        i = kdsl.global_id(0)
        if i < y.size:
            y[i] += a * x[i]

    def with_cuda(cuda: Any) -> Callable[[], float]:
        def body(a: Any, x: Any, y: Any) -> None:
            y[cuda.grid(1)] += a * x[cuda.grid(1)]

        kernel, x, y = (
            cuda.jit(body),
            *(cuda.to_device(np.ones(256, np.float32)) for _ in "xy"),
        )
        return queueing(lambda: kernel[1, 256](2.0, x, y))

    x, y = kdsl.full(256, 1, np.float32), kdsl.zeros(256, np.float32)
    tx = torch.ones(256, device="cuda")
    ty, tz = torch.zeros(2, 256, device="cuda")
    times = medians(
        {
            "kdsl arrays": queueing(lambda: saxpy[1, 256](2.0, x, y)),
            "PyTorch tensors": queueing(lambda: saxpy[1, 256](2.0, tx, ty)),
            "torch.Tensor.add_": queueing(lambda: tz.add_(tx, alpha=2.0)),
            "kdsl.cuda": with_cuda(ours),
            "numba-cuda": with_cuda(theirs),
        }
    )
    assert y.numpy().tolist() == ty.tolist() == tz.tolist()
    for name, microseconds in times.items():
        print(f"launch, {name}: {microseconds:.2f} us")
    print(subprocess.check_output([cpp_bench, "--device", "cuda", "launch"], text=True))


def time_first_call(cuda: Any, case: Case) -> float:
    start = time.perf_counter()
    case.kernel[case.grid, case.block](*case.arguments)
    cuda.synchronize()
    return (time.perf_counter() - start) * 1e3


def running(cuda: Any, case: Case, count: int = 20) -> Callable[[], float]:
    """Milliseconds on the device. The launches queue up behind a long kernel."""
    torch: Any = importlib.import_module("torch")

    def measure() -> float:
        start, end = cuda.event(), cuda.event()
        torch.cuda._sleep(10_000_000)
        start.record()
        for _ in range(count):
            case.kernel[case.grid, case.block](*case.arguments)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / count

    return measure


def time_kernels(modules: dict[str, Any]) -> None:
    cases = {
        name: make_cases(cuda, importlib.import_module(f"{name}.cuda.random"))
        for name, cuda in modules.items()
    }
    ratios = []
    print(
        "| Kernel | First call, ms | numba-cuda | Run, ms | numba-cuda "
        "|\n|---|---|---|---|---|"
    )
    for title in cases["kdsl"]:
        first = [
            time_first_call(cuda, cases[name][title]) for name, cuda in modules.items()
        ]
        got, expected = (
            cases[name][title].arguments[-1].copy_to_host() for name in modules
        )
        # A point on the edge of the Mandelbrot set may go either way.
        assert np.isclose(got, expected, rtol=1e-4, atol=1e-4).mean() > 0.9999, title
        run = list(
            medians(
                {
                    name: running(cuda, cases[name][title])
                    for name, cuda in modules.items()
                }
            ).values()
        )
        ratios.append((first[1] / first[0], run[1] / run[0]))
        print(
            f"| {title} | {first[0]:.0f} | {first[1]:.0f} | {run[0]:.3f} | "
            f"{run[1]:.3f} |"
        )
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(
        f"| Their time over ours, geometric mean | {means[0]:.2f} | | {means[1]:.2f} | "
        "|"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpp_bench", type=Path, help="the program kdsl-bench")
    modules = {
        name: importlib.import_module(f"{name}.cuda") for name in ("kdsl", "numba")
    }
    print(kdsl.default_device().name)
    # This also starts both compilers, so that no first call below pays for that.
    time_launches(modules["kdsl"], modules["numba"], parser.parse_args().cpp_bench)
    time_kernels(modules)


if __name__ == "__main__":
    main()
