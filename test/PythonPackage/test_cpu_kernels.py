"""The kernels that only the CPU has, at sizes that take several parts, against
NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kdsl

IS_CHECKED = kdsl.default_device().id == "cpu:check"
# The checker takes these kernels only if asked.
CHOICES = {
    "cpu.kernels": 1,
    "cpu_reduce.part": 1000,
    "cpu_scan.tile": 1,
    "cpu_matmul.rows": 2,
    "cpu_matmul.columns": 2,
    "cpu_matmul.depth": 128,
    "cpu_fft.longest": 32,
}
SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]


def draw(dtype, shape, high=100):
    return np.random.default_rng(0).integers(-high, high, shape).astype(dtype)


def run(function, like, *arguments, **options):
    builder, out = kdsl.PlanBuilder(choices=CHOICES), kdsl.asarray(np.zeros_like(like))
    function(*map(kdsl.asarray, arguments), out=out, stream=builder, **options)
    builder.build()()
    return out.numpy()


def agree(name, *arguments, **options):
    expected = getattr(np, name)(*arguments, **options)
    assert_array_equal(
        run(getattr(kdsl, name), expected, *arguments, **options), expected
    )


@pytest.mark.parametrize("length", [32, 143, 1000, 3001])
def test_reductions(length):
    agree("sum", draw(np.int16, (3, length)), axis=1)
    x = draw(np.float32, (6, length))
    x[1], x[2], x[3] = -np.inf, np.inf, np.arange(length)
    x[4, length // 2 :: 5] = x[5, 0] = np.nan
    agree("argmax", x, axis=1)
    agree("argmin", x, axis=1)


@pytest.mark.parametrize("shape", [(2, 5), (3, 129), (2, 1500)])
def test_scans(shape):
    agree("cumsum", draw(np.int32, shape), axis=1)


@pytest.mark.parametrize(
    ("dtype", "length"),
    [(np.float32, n) for n in [1, 48, 49, 1001, 70_001]]
    + [(np.int8, 300), (np.float64, 20_001)]
    + [(np.int8, 70_001), (np.uint64, 100_003)] * (not IS_CHECKED),
)
def test_sorts(dtype, length):
    x = draw(dtype, (1 + (length < 50_000), length), high=30_000)
    if x.dtype.kind == "f":
        x[:, ::7] = np.resize(SPECIAL, x[:, ::7].shape)
    order = x.argsort(kind="stable")
    assert_array_equal(run(kdsl.argsort, order, x), order)
    assert run(kdsl.sort, x, x).tobytes() == np.take_along_axis(x, order, 1).tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_products(dtype):
    a, b = draw(dtype, (2, 27, 70), 9), draw(dtype, (70, 45), 9)
    agree("matmul", a, b)
    agree("matmul", b.T, a.transpose(0, 2, 1))


@pytest.mark.parametrize(
    "shape", [(20, 24), (1, 512), (2, 2 * 27 * 25)] + [(1, 211)] * (not IS_CHECKED)
)
def test_transforms(shape):
    x = draw(np.float64, (*shape, 2)).view(complex)[..., 0]
    for name in "fft", "ifft":
        expected = getattr(np.fft, name)(x)
        got = run(getattr(kdsl, name), x, x)
        assert_allclose(got, expected, rtol=0, atol=1e-14 * abs(expected).max())
