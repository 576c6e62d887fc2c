"""Estimates pi on a Dask cluster. Each worker runs the kernel on its own device.

usage: python dask_pi.py [SCHEDULER_ADDRESS]

Without an address it starts three worker processes on this machine. A kernel pickles
with its source, so the workers need kdsl, but not this file.
"""

# mypy: allow-untyped-calls

import os
import sys

import numpy as np
from dask.distributed import Client

import kdsl
from kdsl import random

STREAMS, DRAWS, PARTS = 4096, 256, 6


@kdsl.kernel
def throw_darts(hits: kdsl.Array, part: int) -> None:
    i = kdsl.global_id(0)
    for draw in range(DRAWS):
        x, y, _, _ = random.uniforms(2026, part * STREAMS + i, draw)
        hits[i] += x * x + y * y < 1


def count_hits(part: int) -> tuple[int, int]:
    hits = kdsl.zeros(STREAMS, np.int64)
    throw_darts.forall(STREAMS)(hits, part)
    return kdsl.sum(hits).item(), os.getpid()


def main() -> None:
    local = {
        "n_workers": 3,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with Client(sys.argv[1]) if sys.argv[1:] else Client(**local) as client:
        workers = list(client.nthreads())
        futures = [
            client.submit(count_hits, part, workers=workers[part % len(workers)])
            for part in range(PARTS)
        ]
        hits, processes = zip(*client.gather(futures), strict=True)
    estimate = 4 * sum(hits) / (PARTS * STREAMS * DRAWS)
    print(f"pi is about {estimate:.4f}, from {len(set(processes))} worker processes")


if __name__ == "__main__":
    main()
