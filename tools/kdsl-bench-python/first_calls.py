"""Times the first call of each algorithm, in a new process with no caches.

The time starts once the arrays are on the device, and ends with the result.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ |= {"KDSL_CACHE_SIZE": "0", "CUDA_CACHE_DISABLE": "1"}

import numpy as np

import kdsl

# Each takes a float32 matrix of 1024 by 1024.
CALLS: dict[str, Callable[[Any], Any]] = {
    "sum": kdsl.sum,
    "argmax": kdsl.argmax,
    "cumsum": kdsl.cumsum,
    "sort": lambda x: kdsl.sort(x.reshape(x.size)),
    "sort rows": kdsl.sort,
    "transpose": kdsl.transpose,
    "matmul": lambda x: kdsl.matmul(x, x),
    "FFT of 2^20": lambda x: kdsl.fft(x.reshape(x.size)),
    "FFT of 100,003": lambda x: kdsl.fft(x.reshape(x.size)[:100_003]),
}


def time_here(name: str) -> float:
    x = kdsl.asarray(np.random.default_rng(0).random((1024, 1024), np.float32))
    kdsl.synchronize()
    start = time.perf_counter()
    CALLS[name](x)
    kdsl.synchronize()
    return 1e3 * (time.perf_counter() - start)


def time_in_child(name: str) -> float:
    return float(subprocess.check_output([sys.executable, __file__, "--only", name]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CALLS, help="time one, in this process")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.only:
        print(time_here(options.only))
    else:
        print("| First call | ms |\n|---|---|")
        for name in CALLS:
            times = [time_in_child(name) for _ in range(options.rounds)]
            print(f"| {name} | {statistics.median(times):.0f} |")
