"""PyTorch's sums along an axis, run as a child of kdsl-bench.

Each line of input is a command. The answer is a line, or for `result` the raw sums.
"""

import importlib
import sys
import time
from typing import Any


def random_reals(torch: Any, seed: int, count: int) -> Any:
    """The same values as randomReal in Data.h, by signed arithmetic."""
    values = torch.empty(count, dtype=torch.float32)
    for start in range(0, count, 1 << 24):
        stop = min(start + (1 << 24), count)
        bits = torch.arange(start, stop) + (seed << 40)
        bits *= 0x9E3779B97F4A7C15 - (1 << 64)
        bits ^= (bits >> 32) & 0xFFFFFFFF
        bits *= 0xD6E8FEB86659FD93 - (1 << 64)
        values[start:stop] = (bits >> 40) * 2.0**-23
    return values


class Sums:
    def __init__(self, torch: Any, rows: int, columns: int, axis: int, seed: int):
        self.torch, self.axis = torch, axis
        self.matrix = random_reals(torch, seed, rows * columns).view(rows, columns)
        self.sums = torch.full((columns if axis == 0 else rows,), float("nan"))

    def result(self) -> bytes:
        self.torch.sum(self.matrix, self.axis, out=self.sums)
        return bytes(self.sums.cpu().numpy().data)

    def time(self, repeats: int, lead_ms: float) -> str:
        """The milliseconds of the device and of the host, as in Stopwatch.h."""
        start, stop = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
        self.torch.cuda._sleep(int(lead_ms * 2e6))
        start.record()
        began = time.perf_counter()
        for _ in range(repeats):
            self.torch.sum(self.matrix, self.axis, out=self.sums)
        host_ms = (time.perf_counter() - began) * 1000
        stop.record()
        stop.synchronize()
        return f"{start.elapsed_time(stop)} {host_ms}"


def main() -> None:
    try:
        torch = importlib.import_module("torch")
        torch.cuda.set_device(sys.argv[1])
        torch.set_default_device(sys.argv[1])
    except Exception as error:
        print(" ".join(str(error).split()), flush=True)
        return
    print("ready", flush=True)
    for line in sys.stdin:
        command, *words = line.split()
        if command == "prepare":
            sums = Sums(torch, *map(int, words))
            print("ready")
        elif command == "result":
            sys.stdout.buffer.write(sums.result())
        else:
            print(sums.time(int(words[0]), float(words[1])))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
