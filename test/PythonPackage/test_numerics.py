"""Real FFTs, products, norms and random fills, against NumPy in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kdsl

IS_GPU = kdsl.default_device().id.startswith(("cuda", "hip"))
TOLERANCE = {np.float16: 2e-3, np.float32: 2e-6, np.float64: 1e-13}


def draw(dtype, shape, seed=0):
    parts = np.random.default_rng(seed).normal(size=(2, *np.atleast_1d(shape)))
    return (
        parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]
    ).astype(dtype)


def close(got, expected, dtype):
    assert (got.dtype, got.shape) == (dtype, expected.shape)
    finite = np.abs(expected[np.isfinite(expected)])
    bound = TOLERANCE[np.finfo(dtype).dtype.type] * finite.max(initial=0)
    assert_allclose(got, expected, rtol=0, atol=bound)


@pytest.mark.parametrize(
    ("dtype", "length"),
    [(np.float32, n) for n in [1, 2, 7, 64, 74, 1000] + [1 << 20] * IS_GPU]
    + [(np.float64, 30)],
)
def test_real_transforms(dtype, length):
    x, wide = draw(dtype, (3, length)), np.result_type(dtype, np.complex64)
    close(kdsl.rfft(x), np.fft.rfft(x.astype(float)), wide)
    bins = draw(wide, (3, length // 2 + 1))
    close(kdsl.irfft(bins, length), np.fft.irfft(bins.astype(complex), length), dtype)


@pytest.mark.parametrize("columns", [slice(1, 17), slice(2, 18), slice(0, 32, 2)])
def test_real_transforms_of_views(columns):
    """Only some of these can be read as complex numbers."""
    for width in 32, 33:
        x = draw(np.float32, (3, width))
        bins = kdsl.rfft(kdsl.asarray(x)[:, columns]).numpy()
        close(bins, np.fft.rfft(x[:, columns].astype(float)), np.complex64)
        out = kdsl.zeros(x.shape, np.float32)
        kdsl.irfft(bins, out=out[:, columns])
        close(out.numpy()[:, columns], x[:, columns], np.float32)
        assert np.count_nonzero(out.numpy()) == 3 * 16


def test_real_transforms_take_numpys_options():
    x, bins = np.arange(24).reshape(8, 3) % 5, draw(complex, (5, 3))
    close(kdsl.rfft(x, axis=0), np.fft.rfft(x, axis=0), complex)
    close(kdsl.rfft(x, 4, norm="ortho"), np.fft.rfft(x, 4, norm="ortho"), complex)
    for n in None, 4, 12:
        close(
            kdsl.irfft(bins, n, 0, "forward"),
            np.fft.irfft(bins, n, 0, "forward"),
            float,
        )
    with pytest.raises(kdsl.ArgumentError, match="length of at least 1"):
        kdsl.irfft(bins[:, :1])
    with pytest.raises(kdsl.ArgumentError, match="real numbers"):
        kdsl.rfft(bins)


def test_dot_products():
    for length in 0, 1, 5003:
        a, b = draw(np.complex64, (3, length)), draw(np.complex64, length, 1)
        close(kdsl.vecdot(a, b), np.vecdot(a.astype(complex), b), np.complex64)
    a = np.arange(-90, 90, dtype=np.int8).reshape(60, 3)
    for b in a, a.astype(np.int64)[:, :1]:
        assert_array_equal(
            kdsl.vecdot(a, b, axis=0), np.vecdot(a, b, axis=0), strict=True
        )
    with pytest.raises(kdsl.ArgumentError, match="differ along the axis"):
        kdsl.vecdot(a, a[:, :1])


def test_sparse_products():
    rng = np.random.default_rng(0)
    dense = draw(np.float32, (40, 3000)) * (
        rng.random((40, 3000)) < rng.random((40, 1)) ** 9
    )
    dense[3], dense[4] = 0, 1
    rows, columns = dense.nonzero()
    indptr, x = np.searchsorted(rows, np.arange(41)), draw(np.float32, 3000)
    data = dense[rows, columns]
    close(
        kdsl.csr_matvec(data, columns, indptr, x), dense @ x.astype(float), np.float32
    )
    for wrong in -1, 3000:
        columns[77] = wrong
        with pytest.raises(kdsl.Error, match="column index is outside"):
            kdsl.csr_matvec(data, columns, indptr, x)


def softmax(x, axis):
    with np.errstate(invalid="ignore"):
        powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def rms_norm(x, axis):
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + 1e-5)


@pytest.mark.parametrize(
    ("dtype", "shape", "axis"),
    [
        (np.float32, (70, 1), -1),
        (np.float32, (70, 13), -1),
        (np.float16, (3, 1000), -1),
        (np.float64, (2, 5, 60), (1, 2)),
        (np.float32, (50, 9), 0),
        (np.float32, (1, 33_001), -1),
    ],
)
def test_softmax_and_the_norms(dtype, shape, axis):
    x, weight, bias = draw(dtype, shape) + 2, *draw(dtype, (2, shape[-1]), 1)
    wide = x.astype(float)
    close(kdsl.softmax(x, axis), softmax(wide, axis), dtype)
    close(kdsl.rms_norm(x, weight, axis=axis), rms_norm(wide, axis) * weight, dtype)
    centered = wide - wide.mean(axis, keepdims=True)
    close(
        kdsl.layer_norm(x, weight, bias, axis=axis),
        rms_norm(centered, axis) * weight + bias,
        dtype,
    )


def test_softmax_of_special_values_and_in_place():
    inf, nan = np.inf, np.nan
    rows = [[1e30, 1e30, 0], [-inf, 1, 2], [-inf] * 3, [inf, 1, 2], [1, nan, 2]]
    x = np.array(rows, np.float32)
    expected = softmax(x.astype(float), -1)
    close(kdsl.softmax(x, out=x), expected, np.float32)
    assert kdsl.softmax(np.zeros((2, 0), np.float32)).shape == (2, 0)
    close(kdsl.softmax(np.arange(3)), softmax(np.arange(3.0), -1), float)


def philox(seed, streams):
    """Philox4x32-10, from its paper, for the counters (0, 0, stream, 0)."""
    mask, zero = 0xFFFFFFFF, np.zeros(len(streams), np.uint64)
    a, b, c, d, key = (
        zero,
        zero,
        streams.astype(np.uint64),
        zero,
        [seed & mask, seed >> 32],
    )
    for _ in range(10):
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (
            right >> 32 ^ b ^ key[0],
            right & mask,
            left >> 32 ^ d ^ key[1],
            left & mask,
        )
        key = [key[0] + 0x9E3779B9 & mask, key[1] + 0xBB67AE85 & mask]
    return np.stack([a, b, c, d], -1)


def test_a_random_fill_depends_on_the_seed_and_the_position_alone():
    seed = 2**63 + 12345
    expected = (philox(seed, np.arange(251)).ravel()[:1001] >> 8) * 2.0**-24
    assert_array_equal(kdsl.fill_random(np.empty(1001, np.float32), seed), expected)
    turned = kdsl.fill_random(np.empty((11, 91), np.float32, order="F"), seed)
    assert_array_equal(turned.ravel(), expected)


def test_distributions():
    count = 20_000
    normal = kdsl.fill_random(np.empty(count), 1, "normal", 3, 2)
    assert abs(normal.mean() - 3) < 0.07 and abs(normal.std() - 2) < 0.05
    dice = kdsl.fill_random(np.empty(count, np.uint8), 1, "integers", 1, 7)
    assert_allclose(np.bincount(dice), [0, *[count / 6] * 6], rtol=0.08)
    halves = kdsl.fill_random(np.empty(count, np.float16), 1, "uniform", 1, 2)
    assert halves.min() == 1 and halves.max() < 2
    with pytest.raises(kdsl.ArgumentError, match="do not fit in uint8"):
        kdsl.fill_random(dice, 1, "integers", 0, 257)
    with pytest.raises(kdsl.ArgumentError, match="float16"):
        kdsl.fill_random(halves, 1, "uniform", 0, 1e6)
