"""Ten kernels as Numba's users write them, for either implementation of `cuda`."""

# mypy: ignore-errors

import math
from typing import Any, NamedTuple

import numpy as np


class Case(NamedTuple):
    kernel: Any
    grid: Any
    block: Any
    # The last is the output.
    arguments: tuple[Any, ...]


def make_cases(cuda: Any, xoroshiro: Any, scale: int = 1) -> dict[str, Case]:
    """`scale` divides the sizes. It is a power of 2."""
    rng = np.random.default_rng(0)
    n, side, small = (1 << 25) // scale**2, 4096 // scale, 1024 // scale
    uniform = xoroshiro.xoroshiro128p_uniform_float32

    @cuda.jit
    def add(x, y, out):
        i = cuda.grid(1)
        if i < out.size:
            out[i] = x[i] + y[i]

    @cuda.jit
    def total(x, out):
        partial = cuda.shared.array(256, np.float32)
        t, s = cuda.threadIdx.x, 0.0
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            s += x[i]
        partial[t] = s
        cuda.syncthreads()
        step = 128
        while step > 0:
            if t < step:
                partial[t] += partial[t + step]
            cuda.syncthreads()
            step //= 2
        if t == 0:
            out[cuda.blockIdx.x] = partial[0]

    @cuda.jit
    def matmul(a, b, c):
        tile_a = cuda.shared.array((16, 16), np.float32)
        tile_b = cuda.shared.array((16, 16), np.float32)
        x, y = cuda.grid(2)
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        s = np.float32(0)
        for i in range(cuda.gridDim.x):
            tile_a[ty, tx] = a[y, tx + i * 16]
            tile_b[ty, tx] = b[ty + i * 16, x]
            cuda.syncthreads()
            for j in range(16):
                s += tile_a[ty, j] * tile_b[j, tx]
            cuda.syncthreads()
        c[y, x] = s

    @cuda.jit
    def stencil(u, out):
        j, i = cuda.grid(2)
        if 0 < i < u.shape[0] - 1 and 0 < j < u.shape[1] - 1:
            out[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])

    @cuda.jit
    def transpose(a, out):
        tile = cuda.shared.array((32, 33), np.float32)
        x, y = cuda.blockIdx.x * 32, cuda.blockIdx.y * 32
        tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
        for k in range(0, 32, 8):
            tile[ty + k, tx] = a[y + ty + k, x + tx]
        cuda.syncthreads()
        for k in range(0, 32, 8):
            out[x + ty + k, y + tx] = tile[tx, ty + k]

    @cuda.jit
    def histogram(x, counts):
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            cuda.atomic.add(counts, int(x[i] * (counts.size - 1)), 1)

    @cuda.jit
    def mandelbrot(image):
        x, y = cuda.grid(2)
        c = complex(3 * x / image.shape[1] - 2, 2 * y / image.shape[0] - 1)
        z, count = 0j, 0
        while count < 50 and z.real * z.real + z.imag * z.imag < 4:
            z = z * z + c
            count += 1
        image[y, x] = count

    @cuda.jit(device=True)
    def normal_cdf(d):
        return 0.5 * (1 + math.erf(d / math.sqrt(2.0)))

    @cuda.jit
    def black_scholes(spot, years, call):
        i = cuda.grid(1)
        if i < spot.size:
            spread = 0.3 * math.sqrt(years[i])
            d = (math.log(spot[i]) + 0.065 * years[i]) / spread
            call[i] = spot[i] * normal_cdf(d) - math.exp(-0.02 * years[i]) * normal_cdf(
                d - spread
            )

    @cuda.jit
    def nbody(p, force):
        i = cuda.grid(1)
        fx = fy = fz = 0.0
        for j in range(p.shape[0]):
            dx, dy, dz = p[j, 0] - p[i, 0], p[j, 1] - p[i, 1], p[j, 2] - p[i, 2]
            pull = 1 / math.sqrt(dx * dx + dy * dy + dz * dz + 0.01) ** 3
            fx, fy, fz = fx + dx * pull, fy + dy * pull, fz + dz * pull
        force[i, 0], force[i, 1], force[i, 2] = fx, fy, fz

    @cuda.jit
    def darts(states, out):
        i, hits = cuda.grid(1), 0
        for _ in range(200):
            x, y = uniform(states, i), uniform(states, i)
            if x**2 + y**2 <= 1.0:
                hits += 1
        out[i] = hits

    def noise(*shape: int) -> Any:
        return cuda.to_device(rng.random(shape, np.float32) + np.float32(1e-3))

    def zeros(*shape: int, dtype: Any = np.float32) -> Any:
        return cuda.to_device(np.zeros(shape, dtype))

    plane, many = (side // 16, side // 16), 64 * small
    states = xoroshiro.create_xoroshiro128p_states(many, seed=1)
    return {
        "add": Case(add, n // 256, 256, (noise(n), noise(n), zeros(n))),
        "sum": Case(total, small, 256, (noise(n), zeros(small))),
        "tiled matmul": Case(
            matmul,
            (small // 16,) * 2,
            (16, 16),
            (noise(small, small), noise(small, small), zeros(small, small)),
        ),
        "stencil": Case(
            stencil, plane, (16, 16), (noise(side, side), zeros(side, side))
        ),
        "transpose": Case(
            transpose,
            (side // 32,) * 2,
            (32, 8),
            (noise(side, side), zeros(side, side)),
        ),
        "histogram": Case(
            histogram,
            small,
            256,
            (cuda.to_device(rng.random(n)), zeros(4096, dtype=np.int32)),
        ),
        "mandelbrot": Case(
            mandelbrot, plane, (16, 16), (zeros(side, side, dtype=np.uint8),)
        ),
        "black-scholes": Case(
            black_scholes, n // 256, 256, (noise(n), noise(n), zeros(n))
        ),
        "n-body": Case(
            nbody, small // 8, 128, (noise(16 * small, 3), zeros(16 * small, 3))
        ),
        "monte carlo": Case(
            darts, many // 256, 256, (states, zeros(many, dtype=np.int32))
        ),
    }
