"""`kdsl.cuda` and `kdsl.roc`. The expected values follow CUDA's and Numba's manuals."""

import cmath
import math
import operator
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kdsl
from kdsl import cuda, float32, int32, roc
from kdsl.cuda import libdevice
from kdsl.cuda import random as xoroshiro

FULL = 0xFFFFFFFF
FACTOR = 2


def per_thread(function, count=64, dtype=np.int64):
    """What `function(thread)` gives each thread of one block."""
    inner = cuda.jit(device=True)(function)

    @cuda.jit
    def kernel(out):
        out[cuda.threadIdx.x] = inner(cuda.threadIdx.x)

    out = np.zeros(count, dtype)
    kernel[1, count](out)
    return out.tolist()


def test_ids_in_three_dimensions():
    @cuda.jit("void(int32[:, :, ::1])")
    def fill(out):
        x, y, z = cuda.grid(3)
        out[x, y, z] = (
            cuda.blockIdx.y * 100 + cuda.threadIdx.z * 10 + cuda.gridsize(2)[0]
        )

    out = cuda.device_array((4, 6, 2), np.int32)
    fill[(2, 3), (2, 2, 2)](out)
    _, y, z = np.indices(out.shape)
    assert_array_equal(out.copy_to_host(), y // 2 * 100 + z * 10 + 4)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda i: cuda.laneid + cuda.warpsize, lambda i: i % 32 + 32),
        (lambda i: cuda.shfl_sync(FULL, i, 35), lambda i: i // 32 * 32 + 3),
        (
            lambda i: cuda.shfl_down_sync(FULL, i, 5),
            lambda i: i + 5 if i % 32 < 27 else i,
        ),
        (
            lambda i: cuda.shfl_up_sync(FULL, i, 5),
            lambda i: i - 5 if i % 32 >= 5 else i,
        ),
        (lambda i: cuda.shfl_xor_sync(FULL, i, 9), lambda i: i ^ 9),
        (lambda i: cuda.ballot_sync(FULL, i > 33), lambda i: 0 if i < 32 else FULL - 3),
        (
            lambda i: cuda.any_sync(FULL, i == 40) + 2 * cuda.all_sync(FULL, i < 40),
            lambda i: 2 - i // 32,
        ),
        (lambda i: cuda.eq_sync(FULL, i > 40), lambda i: i < 32),
        (
            lambda i: cuda.match_any_sync(FULL, i % 4 * 1.5),
            lambda i: 0x11111111 << i % 4,
        ),
        (lambda i: cuda.match_all_sync(FULL, max(i, 40))[0], lambda i: FULL * (i < 32)),
        (
            lambda i: cuda.activemask() if i % 2 else cuda.lanemask_lt(),
            lambda i: 0xAAAAAAAA if i % 2 else 2 ** (i % 32) - 1,
        ),
        (
            lambda i: (
                cuda.syncthreads_count(i % 3)
                + cuda.syncthreads_or(i == 9)
                + cuda.syncthreads_and(i)
            ),
            lambda i: 43,
        ),
        (
            lambda i: cuda.popc(i) + 100 * cuda.clz(i) + 10000 * cuda.ffs(i),
            lambda i: (
                i.bit_count()
                + 100 * (32 - i.bit_length())
                + 10000 * (i & -i).bit_length()
            ),
        ),
    ],
)
def test_warps_have_32_lanes_on_every_chip(function, expected):
    assert per_thread(function) == [expected(i) for i in range(64)]


def test_shared_local_and_constant_arrays():
    table = np.array([(1, 0.5), (2, 1.5)], [("n", "i1"), ("x", "f8")])

    @cuda.jit
    def reverse(x):
        i = cuda.threadIdx.x
        dynamic, fixed = (
            cuda.shared.array(0, np.float32),
            cuda.shared.array((2, 4), "int32"),
        )
        own, constant = cuda.local.array(2, dtype=float32), cuda.const.array_like(table)
        dynamic[i], fixed[i // 4, i % 4], own[1] = x[i], i, dynamic.size
        cuda.syncthreads()
        x[i] = dynamic[7 - i] + 100 * fixed[1, 3] + 1000 * own[1] + constant[i % 2]["x"]

    x = np.arange(8.0)
    reverse[1, 8, 0, 32](x)
    assert_array_equal(x, np.arange(7, -1, -1) + 8700 + np.tile([0.5, 1.5], 4))


def test_atomics():
    @cuda.jit
    def update(counts, extremes):
        cuda.atomic.inc(counts, 0, 9)
        cuda.atomic.dec(counts, 1, 9)
        cuda.atomic.max(extremes, 0, cuda.grid(1))
        cuda.atomic.max(extremes, 1, cuda.grid(1))
        cuda.atomic.nanmax(extremes, 2, cuda.grid(1))

    counts, extremes = np.zeros(2, np.uint32), np.array([0, np.nan, np.nan])
    update[2, 32](counts, extremes)
    assert counts.tolist() == [64 % 10, -64 % 10]
    assert_array_equal(extremes, [63, np.nan, 63])


def test_cooperative_groups():
    @cuda.jit((int32[:, ::1],))
    def rows(m):
        for row in range(1, m.shape[0]):
            m[row, cuda.grid(1)] = m[row - 1, -1 - cuda.grid(1)] + 1
            cuda.cg.this_grid().sync()

    m = np.zeros((4, 64), np.int32)
    assert next(iter(rows.overloads.values())).max_cooperative_grid_blocks(32) >= 2
    rows[2, 32](m)
    assert (np.arange(4) == m.T).all()


def test_numbas_promotion_and_signatures():
    @cuda.jit(["float32(float32)", "int64(int64)"], device=True)
    def third(x):
        return x / 3

    @cuda.jit(["(f8[:], f4)", "(f8[:], i4)"])
    def use(out, x: "not a type"):  # noqa: F722
        out[0], out[1] = x * 0.1, third(x)

    out = np.zeros(2)
    use[1, 1](out, 7.0)
    assert out.tolist() == [7 * 0.1, np.float32(7 / 3)]
    use[1, 1](out, np.int16(7))
    assert out[1] == 2
    with pytest.raises(TypeError, match="No matching definition"):
        use[1, 1](out, 1j)


def test_globals_are_frozen_as_in_numba(monkeypatch):
    @cuda.jit("void(f8[:])")
    def use(out):
        out[0] = FACTOR

    monkeypatch.setitem(globals(), "FACTOR", 3)
    out = np.zeros(1)
    pickle.loads(pickle.dumps(use))[1, 1](out)
    assert out[0] == 2


def test_records_are_references():
    dtype = np.dtype([("n", "i4"), ("m", "f4", (2, 2))])

    @cuda.jit
    def change(items, single):
        first = items[0]
        items[0].n = 5
        first.m[1] = first.n
        items[1] = first
        single["n"] = items.m[1, 1, 0] + 1

    items, single = np.zeros(2, dtype), np.zeros(1, dtype)[0]
    change[1, 1](items, single)
    assert items["m"].tolist() == [[[0, 0], [5, 5]]] * 2
    assert single["n"] == 6


def test_functions_from_exec_and_loops_over_arrays():
    scope = {"np": np, "operator": operator}
    exec(
        "def made(x, y, out):\n"
        "    np.hypot(x, 4, out[0])\n"
        "    for i, (a, b) in enumerate(zip(reversed(x), y), 1):\n"
        "        out[1, i - 1] = operator.mul(a, b) + i\n",
        scope,
    )
    out = np.zeros((2, 3))
    cuda.jit(scope["made"])[1, 1](np.array([3.0, 0, -3]), np.array([2, 10]), out)
    assert out.tolist() == [[5, 4, 5], [-5, 2, 0]]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda i: libdevice.roundf(i - 2.5), [-3, -2, -1, 1]),
        (lambda i: libdevice.sinpi(i / 2), [0, 1, 0, -1]),
        (lambda i: libdevice.cospif(i + 1e6), [1, -1, 1, -1]),
        (lambda i: libdevice.ilogb(3.0**i), [0, 1, 3, 4]),
        (lambda i: libdevice.float2uint_ru(i - 1.5), [0, 0, 1, 2]),
        (lambda i: libdevice.umulhi(-1, i), [0, 0, 1, 2]),
        (lambda i: libdevice.mul24(0x1FFFFFF, i), [0, -1, -2, -3]),
        (
            lambda i: (
                libdevice.byte_perm(0x03020100, 0x07060504, 0x3210 + i * 2) & 0xFF
            ),
            [0, 2, 4, 6],
        ),
        (lambda i: libdevice.hiloint2double(0x3FF00000 + (i << 20), 0), [1, 2, 4, 8]),
        (lambda i: cuda.fp16.hfma(i, 2, 2048), [2048, 2050, 2052, 2054]),
        (
            lambda i: np.finfo(np.float32).max * i / np.iinfo(np.int8).min,
            [float(np.finfo("f4").max) * i / -128 for i in range(4)],
        ),
    ],
)
def test_libdevice_and_its_kin(function, expected):
    assert per_thread(function, 4, float) == expected


@pytest.mark.parametrize(
    "name",
    [
        "exp",
        "sqrt",
        "log",
        *(
            a + name + h
            for name in ("sin", "cos", "tan")
            for a in ("", "a")
            for h in ("", "h")
        ),
    ],
)
def test_cmath_at_infinities_and_nan(name):
    parts = [0.0, -0.0, 1.0, -1.5, math.inf, -math.inf, math.nan]
    function, points = (
        getattr(cmath, name),
        [complex(x, y) for x in parts for y in parts],
    )
    for z, got in zip(points, kdsl.map(function, points), strict=True):
        try:
            expected = function(z)
        except ValueError:
            continue
        # C leaves the sign open where the other part is NaN.
        fold = np.abs if cmath.isnan(expected) else np.array
        assert_allclose(
            fold([got.real, got.imag]),
            fold([expected.real, expected.imag]),
            1e-12,
            1e-300,
            err_msg=str(z),
        )


def reference_generator(seed, jumps):
    """xoroshiro128+ of 2016, seeded by SplitMix64, in Python's integers."""
    mask = 2**64 - 1
    z = (seed + 0x9E3779B97F4A7C15) & mask
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        z = (z ^ z >> shift) * factor & mask

    def step(a, b):
        b ^= a
        return ((a << 55 | a >> 9) ^ b ^ b << 14) & mask, (b << 36 | b >> 28) & mask

    state = (z, z)
    for _ in range(jumps):
        total = (0, 0)
        for bit in range(128):
            if 0xD86B048B86AA9922BEAC0467EBA5FACB >> bit & 1:
                total = (total[0] ^ state[0], total[1] ^ state[1])
            state = step(*state)
        state = total
    while True:
        yield ((sum(state) & mask) >> 11) / 2**53
        state = step(*state)


def test_random_sequences():
    @cuda.jit
    def draw(states, out):
        i = cuda.grid(1)
        out[i, 0] = xoroshiro.xoroshiro128p_uniform_float64(states, i)
        out[i, 1] = cuda.random.xoroshiro128p_normal_float32(states, i)

    out = np.zeros((3, 2))
    draw[1, 3](
        xoroshiro.create_xoroshiro128p_states(3, seed=42, subsequence_start=2), out
    )
    for i, (uniform, normal) in enumerate(out):
        numbers = reference_generator(42, 2 + i)
        assert uniform == next(numbers)
        assert_allclose(
            normal,
            math.sqrt(-2 * math.log(next(numbers)))
            * math.cos(math.tau * next(numbers)),
            atol=1e-5,
        )


def test_reduce_and_vectorize():
    x = np.arange(1.0, 301)
    assert cuda.reduce(lambda a, b: a + b)(x, init=5) == x.sum() + 5
    assert cuda.reduce(lambda a, b: min(a, b))(x[:0], init=5) == 5

    @cuda.vectorize(["int32(int32, int32)", "float64(float64, float64)"])
    def minus(a, b):
        return a - b

    @cuda.guvectorize(["void(f8[:], f8, f8[:])"], "(n),()->()")
    def scaled_sum(row, factor, out):
        out[0] = factor * sum(value for value in row)

    m = x.reshape(20, 15)
    assert_array_equal(minus(cuda.to_device(m), m[0]).copy_to_host(), m - m[0])
    assert_array_equal(
        minus(np.arange(3, dtype=np.int32), 1),
        np.array([-1, 0, 1], np.int32),
        strict=True,
    )
    assert_array_equal(minus(np.arange(3, dtype=np.int32), 0.5), [-0.5, 0.5, 1.5])
    assert_array_equal(scaled_sum(m, 2), 2 * m.sum(1))


def test_streams_events_and_the_array_interface():
    class Foreign:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = (
                array,
                array.__cuda_array_interface__,
            )

    @cuda.jit
    def double(x):
        if cuda.grid(1) < x.size:
            x[cuda.grid(1)] *= 2

    stream, start, end = cuda.stream(), cuda.event(), cuda.event()
    with stream.auto_synchronize():
        x = cuda.to_device(np.arange(10), stream)
        start.record(stream)
        double.forall(5, stream=stream)(Foreign(x[::2]))
        end.record(stream)
    assert start.elapsed_time(end) >= 0
    assert x.copy_to_host().tolist() == [i * (2 - i % 2) for i in range(10)]


def test_roc_has_64_lanes():
    @roc.jit("void(int64[:])")
    def rotate(x):
        i = roc.get_global_id(0)
        x[i] = roc.ds_bpermute(i + 1, x[i])

    x = roc.to_device(np.arange(64))
    rotate[1, 64](x)
    assert_array_equal(x.copy_to_host(), np.roll(np.arange(64), -1))
