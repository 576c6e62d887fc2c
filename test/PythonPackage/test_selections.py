"""Selections, segments, searches and top-k, on seeded random data, against NumPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kdsl

IS_GPU = kdsl.default_device().id.startswith(("cuda", "hip"))
LENGTHS = [0, 1, 67, 1024, 5003] + [3_000_017] * IS_GPU
SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]


def draw(dtype, shape, seed=0, distinct=9):
    """Few distinct values, so that there are ties, with NaN and the like among them."""
    rng = np.random.default_rng(seed)
    values = rng.integers(-(distinct // 2), distinct // 2 + 1, shape).astype(dtype)
    if values.dtype.kind in "fc":
        for part in [values.real, values.imag][: 1 + (values.dtype.kind == "c")]:
            odd = rng.random(shape) < 0.2
            part[odd] = rng.choice(SPECIAL, odd.sum())
    return values


def same(got, expected):
    assert_array_equal(got, expected, strict=True)


def heads_of(x):
    differs = (x[1:] != x[:-1]) & ~((x[1:] != x[1:]) & (x[:-1] != x[:-1]))
    return np.flatnonzero(np.r_[True, differs][: len(x)])


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.complex128])
def test_selections(dtype):
    for length in LENGTHS:
        x = draw(dtype, length)
        same(kdsl.flatnonzero(x), np.flatnonzero(x))
        for share in 0, 0.3, 1:
            keep = np.random.default_rng(1).random(length) < share
            same(kdsl.extract(keep, x), x[keep])
            moved, count = kdsl.stable_partition(keep, x)
            same(moved, np.r_[x[keep], x[~keep]])
            assert count == keep.sum()


def test_a_selection_takes_any_strides_transformations_and_outputs():
    x = draw(np.int32, (30, 50), distinct=99).T[::-1]
    selected, count = np.full(x.size, -1, np.int32), np.zeros((), np.int64)
    is_even = kdsl.Input(x).then(lambda value: value % 2 == 0)
    kdsl.extract(is_even, x, out=(kdsl.Output(selected).after(lambda v: v + 1), count))
    same(selected[:count], x[x % 2 == 0] + 1)
    assert (selected[count:] == -1).all()


@pytest.mark.parametrize("dtype", [np.bool_, np.float32, np.int64])
def test_runs(dtype):
    for length, repeats in itertools.product(LENGTHS, (1, 700)):
        keys = (
            draw(dtype, length, distinct=3).repeat(repeats)[:length]
            if length < 9999
            else draw(dtype, length // repeats, distinct=3).repeat(repeats)
        )
        heads, values = heads_of(keys), draw(np.int16, len(keys), 1, 999)
        firsts, lengths = kdsl.run_lengths(keys)
        same(firsts, keys[heads])
        same(lengths, np.diff(np.r_[heads, len(keys)]))
        firsts, totals = kdsl.reduce_by_key(keys, values)
        same(firsts, keys[heads])
        same(totals, np.add.reduceat(values, heads, dtype=np.int64))
        same(kdsl.unique(keys), np.unique(keys))


def test_unique_with_counts():
    x = draw(np.float32, (40, 9))
    for got, expected in zip(
        kdsl.unique(x, return_counts=True),
        np.unique(x, return_counts=True),
        strict=True,
    ):
        same(got, expected)


MIXES = {
    "none": [],
    "empty": [0, 0],
    "one": [3000],
    "short": np.random.default_rng(0).integers(0, 7, 500),
    "mixed": [0, 1, 5000, 0, 33, 1024, 2, *[1] * 70, 2049, 129, 0],
    "borders": [64, 65, 63, 512, 513, *[0] * 5000, 64, 1000, 64, 17_000, 64],
}
if IS_GPU:
    MIXES["skewed"] = np.random.default_rng(1).zipf(1.5, 3000) % 400_000
    MIXES["long"] = [8192, 8193, 16_384, 16_385, 3, 5_000_001, 12_288 * 3, 70_000]


def cut(mix, dtype):
    offsets = np.cumsum([0, *MIXES[mix]], dtype=np.int32)
    x = draw(dtype, offsets[-1], distinct=201)
    return x, offsets, [x[a:b] for a, b in itertools.pairwise(offsets)]


def joined(parts, dtype):
    return np.concatenate([np.zeros(0, dtype), *parts])


@pytest.mark.parametrize("mix", MIXES)
def test_segmented_reduce(mix):
    x, offsets, parts = cut(mix, np.int32)
    same(kdsl.segment_reduce(x, offsets), np.array([p.sum() for p in parts], np.int64))
    x, offsets, parts = cut(mix, np.float32)
    expected = [p.max(initial=-np.inf) for p in parts]
    same(kdsl.segment_reduce(x, offsets, "max"), np.array(expected, np.float32))


@pytest.mark.parametrize("mix", ["short", "borders"])
def test_segments_and_runs_are_reduced_in_order(mix):
    x, offsets, parts = cut(mix, np.int32)
    lasts = np.array([p[p != 0][-1:].sum() for p in parts], np.int32)
    last_nonzero = lambda a, b: b if b else a, 0
    same(kdsl.segment_reduce(x, offsets, *last_nonzero), lasts)
    keys = np.arange(len(parts)).repeat(np.diff(offsets))
    same(kdsl.reduce_by_key(keys, x, *last_nonzero)[1], lasts[np.diff(offsets) > 0])


@pytest.mark.parametrize("mix", MIXES)
def test_segmented_scan(mix):
    x, offsets, parts = cut(mix, np.int32)
    sums = joined([part.cumsum() for part in parts], np.int64)
    same(kdsl.segment_scan(x, offsets), sums)
    same(kdsl.segment_scan(x, offsets, exclusive=True), sums - x)
    # An operation that is not commutative: the first value that is not zero.
    firsts = [
        np.where(
            p.any() and np.arange(len(p)) >= (p != 0).argmax(),
            p[p != 0][:1].sum(),
            0 * p,
        )
        for p in parts
    ]
    assert_array_equal(
        kdsl.segment_scan(x, offsets, lambda a, b: a if a else b, 0),
        joined(firsts, np.int32),
    )


@pytest.mark.parametrize("mix", MIXES)
def test_segmented_sort(mix):
    x, offsets, parts = cut(mix, np.float32)
    order = [a + p.argsort(kind="stable") for a, p in zip(offsets, parts, strict=False)]
    keys, moved = kdsl.segment_sort(x, offsets, np.arange(len(x)))
    same(moved, joined(order, np.int64))
    same(keys, x[moved])
    same(
        kdsl.segment_sort(x, offsets, descending=True),
        joined([-np.sort(-part) for part in parts], np.float32),
    )


@pytest.mark.parametrize("call", ["segment_reduce", "segment_scan", "segment_sort"])
def test_bad_offsets(call):
    x = np.ones(3000, np.int32)
    for offsets in (
        [1, 3000],
        [0, 2999],
        [0, 9, 5, 3000],
        [0, -5, 3000],
        [0, 1 << 40, 3000],
        [0, *[3000, 0] * 2000, 3000],
        [*range(2000), 1 << 62, -(1 << 62), *range(2000, 3001)],
    ):
        with pytest.raises(kdsl.Error, match="offsets must start at 0"):
            getattr(kdsl, call)(x, offsets)
    with pytest.raises(kdsl.ArgumentError, match="vector of integers"):
        getattr(kdsl, call)(x, [0.0, 3000.0])


@pytest.mark.parametrize("length", [0, 50, 700, 9001])
def test_complex_sort(length):
    z = draw(np.complex64, length)
    order = np.argsort(z, kind="stable")
    same(kdsl.argsort(z), order)
    same(kdsl.sort(z).view(np.int32), z[order].view(np.int32))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.complex64])
def test_searchsorted(dtype):
    values = draw(dtype, (20, 15), 1, 13)
    for length, side in itertools.product([0, 1, 2, 64, 777], ["left", "right"]):
        ordered = np.sort(draw(dtype, length))
        same(
            kdsl.searchsorted(ordered, values, side),
            np.searchsorted(ordered, values, side),
        )
    assert kdsl.searchsorted(np.array([1, 2, 3]), 2.5) == 2


def expect_top(x, k, largest=True):
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if largest else ranks, kind="stable")[..., :k]
    values, positions = kdsl.topk(x, k, largest=largest)
    same(positions, order)
    same(values, np.take_along_axis(x, order, -1))


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64])
def test_topk(dtype):
    cases = [(0, 0), ((0, 9), 2), ((5, 9), 9), ((3, 700), 1), (9001, 70), (5003, 5000)]
    for shape, k in cases + [(3_000_017, 1000), ((700, 20_001), 50)] * IS_GPU:
        expect_top(draw(dtype, shape, distinct=201), k, largest=dtype != np.float64)


def test_topk_of_sorted_rows_and_along_columns():
    expect_top(np.arange(9001, dtype=np.float32), 70)
    x = np.random.default_rng(0).permutation(900).reshape(300, 3)
    same(kdsl.topk(x, 4, axis=0)[0], np.sort(x, 0)[:-5:-1])
    with pytest.raises(kdsl.ArgumentError, match="k must be from 0"):
        kdsl.topk(x, 4)
