"""Each algorithm on more than 2^32 elements, whose results have closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kdsl

DEVICE = kdsl.default_device()
pytestmark = pytest.mark.skipif(
    not DEVICE.id.startswith(("cuda", "hip")) or DEVICE.memory_bytes < 75 << 30,
    reason="needs a GPU with 75 GiB of memory",
)
EDGE = 1 << 32
LENGTH = EDGE + 4096
MARKS = [5, EDGE - 1, EDGE + 7]


def marked(dtype=np.uint8):
    """Zeros, but for 1, 2 and 3 at the marks."""
    x = kdsl.zeros(LENGTH, dtype)
    for value, mark in enumerate(MARKS, 1):
        x[mark : mark + 1] = np.array([value], dtype)
    return x


def lists(arrays):
    return [array.numpy().tolist() for array in arrays]


def test_selections():
    x = marked()
    assert lists([kdsl.flatnonzero(x)]) == [MARKS]
    zeros = kdsl.extract(kdsl.Input(x).then(lambda value: value < 3), x)
    assert (zeros.size, zeros[EDGE - 1].item()) == (LENGTH - 1, 2)
    moved, count = kdsl.stable_partition(kdsl.Input(x).then(lambda v: v == 0), x)
    assert (count, moved[-4:].numpy().tolist()) == (LENGTH - 3, [0, 1, 2, 3])
    assert lists([kdsl.unique(x)]) == [[0, 1, 2, 3]]


def test_runs():
    x = marked()
    runs = [[0, 1, 0, 2, 0, 3, 0], [5, 1, EDGE - 7, 1, 7, 1, 4088]]
    assert lists(kdsl.run_lengths(x)) == runs
    assert lists(kdsl.reduce_by_key(x, kdsl.Input(x).then(lambda _: 1))) == runs


def test_segments():
    x, offsets = marked(), kdsl.asarray(np.array([0, 3, EDGE + 1, LENGTH]))
    assert lists([kdsl.segment_reduce(x, offsets)]) == [[0, 3, 3]]
    peaks = kdsl.segment_scan(x, offsets, "max")
    assert lists([peaks[EDGE - 2 : EDGE + 2], peaks[-1:]]) == [[1, 2, 2, 0], [3]]
    keys = kdsl.segment_sort(x, offsets)
    assert lists([keys[EDGE - 2 : EDGE + 2], keys[-2:]]) == [[0, 1, 2, 0], [0, 3]]


def test_searches():
    x = marked()
    assert lists(kdsl.topk(x, 4)) == [[3, 2, 1, 0], [*MARKS[::-1], 0]]
    found = kdsl.searchsorted(kdsl.sort(x), np.array([1, 4], np.uint8))
    assert lists([found]) == [[LENGTH - 3, LENGTH]]


def test_products():
    x = marked(np.int8)
    assert kdsl.vecdot(x, x).item() == 14
    offsets, vector = np.array([0, EDGE, LENGTH]), np.array([1, 1, 2, 3], np.int8)
    assert lists([kdsl.csr_matvec(x, x, offsets, vector)]) == [[5, 9]]


def test_rows():
    x = marked(np.float16).reshape(-1, 64)
    row = np.eye(64)[7] * 3
    for function, expected in (
        (kdsl.softmax, np.exp(row) / np.exp(row).sum()),
        (kdsl.layer_norm, (row - row.mean()) / row.std()),
        (kdsl.rms_norm, row * 8 / 3),
    ):
        assert_allclose(function(x)[EDGE // 64].numpy(), expected, rtol=2e-3)


def test_real_transforms():
    bins = kdsl.rfft(marked(np.float16).reshape(-1, 64))
    row = np.eye(64)[7] * 3
    assert_allclose(bins[EDGE // 64].numpy(), np.fft.rfft(row), atol=1e-5)
    assert_allclose(kdsl.irfft(bins)[EDGE // 64].numpy(), row, atol=1e-5)


def test_a_random_fill():
    x = kdsl.fill_random(marked(), 1, "integers", 10, 250)
    start = kdsl.fill_random(np.empty(4096, np.uint8), 1, "integers", 10, 250)
    assert_array_equal(x[:4096].numpy(), start)
    assert (x[EDGE:].numpy() == start).mean() < 0.02
    assert (kdsl.min(x).item(), kdsl.max(x).item()) == (10, 249)
