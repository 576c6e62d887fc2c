"""The peers in PyTorch and Triton, run as a child of kdsl-bench.

Each line of input is a command. The answer is a line, or for `result` the raw output.
The arguments are the device, and the text of triton_kernels.py.
"""

import importlib
import math
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Does the work, and gives the output.
Work = Callable[[], Any]


def random_reals(torch: Any, seed: int, *shape: int) -> Any:
    """The same values as randomReal in Data.h, by signed arithmetic."""
    count = math.prod(shape)
    values = torch.empty(count, dtype=torch.float32)
    for start in range(0, count, 1 << 24):
        stop = min(start + (1 << 24), count)
        bits = torch.arange(start, stop) + (seed << 40)
        bits *= 0x9E3779B97F4A7C15 - (1 << 64)
        bits ^= (bits >> 32) & 0xFFFFFFFF
        bits *= 0xD6E8FEB86659FD93 - (1 << 64)
        values[start:stop] = (bits >> 40) * 2.0**-23
    return values.view(shape)


def load_triton(folder: str) -> dict[str, Any]:
    """New kernels, with an empty cache. Triton reads their source from a file."""
    own = Path(tempfile.mkdtemp(dir=folder))
    os.environ["TRITON_CACHE_DIR"] = str(own)
    (own / "kernels.py").write_text(sys.argv[2])
    return runpy.run_path(str(own / "kernels.py"))


class Peers:
    """Each method prepares the work of the command `prepare NAME INTEGER...`."""

    def __init__(self, torch: Any, folder: str):
        self.torch, self.folder = torch, folder
        self.first_ms: dict[Work, float] = {}

    def random(self, dtype: str, *shapes: tuple[int, ...]) -> list[Any]:
        return [
            random_reals(self.torch, seed, *shape).to(getattr(self.torch, dtype))
            for seed, shape in enumerate(shapes, 1)
        ]

    def sums(self, rows: int, columns: int, axis: int, seed: int) -> Work:
        matrix = random_reals(self.torch, seed, rows, columns)
        sums = self.torch.full((columns if axis == 0 else rows,), math.nan)
        return lambda: self.torch.sum(matrix, axis, out=sums)

    def float8(self, rows: int, inner: int, columns: int) -> Work:
        a, b = self.random("float8_e4m3fn", (rows, inner), (columns, inner))
        one, dtype = self.torch.ones(()), self.torch.bfloat16
        return lambda: self.torch._scaled_mm(a, b.T, one, one, out_dtype=dtype)

    def cudnn(self, is_causal: int, *shape: int) -> Work:
        q, k, v = self.random("bfloat16", shape, shape, shape)
        backends = importlib.import_module("torch.nn.attention")
        attend = self.torch.nn.functional.scaled_dot_product_attention

        def work() -> Any:
            with backends.sdpa_kernel(backends.SDPBackend.CUDNN_ATTENTION):
                return attend(q, k, v, is_causal=bool(is_causal))

        return work

    def gemm(self, uses_tma: int, rows: int, inner: int, columns: int) -> Work:
        a, b = self.random("bfloat16", (rows, inner), (columns, inner))
        gemm, c = (
            load_triton(self.folder)["gemm"],
            a.new_full((rows, columns), math.nan),
        )
        return lambda: gemm(a, b, c, bool(uses_tma))

    def first_gemm(self, *sizes: int) -> Work:
        """Its time is that of the first run, without Triton's import."""
        work = self.gemm(0, *sizes)
        self.torch.cuda.synchronize()
        began = time.perf_counter()
        work()
        self.torch.cuda.synchronize()
        self.first_ms[work] = (time.perf_counter() - began) * 1000
        return work

    def attention(self, *shape: int) -> Work:
        q, k, v = self.random("bfloat16", shape, shape, shape)
        attend, out = load_triton(self.folder)["attention"], self.torch.empty_like(q)
        return lambda: attend(q, k, v, out)


def time_work(torch: Any, work: Work, repeats: int, lead_ms: float) -> str:
    """The milliseconds of the device and of the host, as in Stopwatch.h."""
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda._sleep(int(lead_ms * 2e6))
    start.record()
    began = time.perf_counter()
    for _ in range(repeats):
        work()
    host_ms = (time.perf_counter() - began) * 1000
    stop.record()
    stop.synchronize()
    return f"{start.elapsed_time(stop)} {host_ms}"


def serve(torch: Any, peers: Peers) -> None:
    """Keeps the last few pieces of work, each under the number that it was given."""
    works: dict[int, Work] = {}
    for line in sys.stdin:
        command, number, *words = line.split()
        if command == "prepare":
            works.pop(int(number) - 2, None)
            try:
                work = getattr(peers, words[0])(*map(int, words[1:]))
                work()
            except Exception as error:
                print(" ".join(str(error).split()) or repr(error))
            else:
                works[int(number)] = work
                print("ready")
        elif command == "result":
            output = works[int(number)]().contiguous().view(torch.uint8)
            sys.stdout.buffer.write(output.cpu().numpy().data)
        elif works[int(number)] in peers.first_ms:
            print(peers.first_ms[works[int(number)]], 0)
        else:
            print(time_work(torch, works[int(number)], int(words[0]), float(words[1])))
        sys.stdout.flush()


def main() -> None:
    try:
        torch = importlib.import_module("torch")
        torch.cuda.set_device(sys.argv[1])
        torch.set_default_device(sys.argv[1])
    except Exception as error:
        print(" ".join(str(error).split()), flush=True)
        return
    print("ready", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        serve(torch, Peers(torch, folder))


if __name__ == "__main__":
    main()
