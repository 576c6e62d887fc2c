"""The algorithms, plans and the tuner, against NumPy."""

from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kdsl
from kdsl import float32

X = np.random.default_rng(0).integers(-50, 50, (4, 6, 5)).astype(np.float32)

CALLS = [
    ("sum", {}),
    ("sum", {"axis": (0, -1), "keepdims": True}),
    ("sum", {"axis": 1, "dtype": np.int32}),
    ("min", {"axis": 0}),
    ("max", {"keepdims": True}),
    ("argmin", {}),
    ("argmax", {"axis": -1}),
    ("cumsum", {}),
    ("cumsum", {"axis": 1}),
    ("sort", {}),
    ("sort", {"axis": None}),
    ("argsort", {"axis": 0, "kind": "stable"}),
    ("transpose", {"axes": (1, 0, 2)}),
    ("copy", {}),
]


@pytest.mark.parametrize(("name", "options"), CALLS)
def test_numpys_signatures(name, options):
    expected = getattr(np, name)(X[:, ::2], **options)
    got = getattr(kdsl, name)(X[:, ::2], **options)
    assert type(got) is type(expected)
    assert_array_equal(got, expected, strict=True)
    on_device = getattr(kdsl, name)(kdsl.asarray(X)[:, ::2], **options)
    assert_array_equal(on_device.numpy(), expected, strict=True)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fft", {}),
        ("ifft", {"n": 8, "norm": "ortho"}),
        ("fft", {"n": 3, "axis": 0, "norm": "forward"}),
        ("ifftn", {"axes": (0, 2)}),
    ],
)
def test_fourier_transforms(name, options):
    expected = getattr(np.fft, name)(X, **options)
    for x in X, kdsl.asarray(X):
        assert_allclose(
            np.asarray(getattr(kdsl, name)(x, **options)),
            expected,
            atol=1e-3,
            strict=True,
        )


def test_outputs():
    flat, x = np.zeros(X.size, np.float32), X.copy()
    assert kdsl.cumsum(X, out=flat) is flat
    assert_array_equal(flat, X.cumsum())
    kdsl.sort(x, descending=True, out=x)
    assert_array_equal(x, -np.sort(-X))
    with pytest.raises(kdsl.ArgumentError, match="read-only"):
        kdsl.sum(X, out=kdsl.zeros((), float32).read_only())


def test_pairs_and_counts():
    keys = np.array([3, 1, 3, 0])
    assert [a.tolist() for a in kdsl.sort_pairs(keys, [0.5, 1.5, 2.5, 3.5])] == [
        [0, 1, 3, 3],
        [3.5, 1.5, 0.5, 2.5],
    ]
    assert_array_equal(kdsl.bincount(keys, minlength=6), np.bincount(keys, minlength=6))
    for given, meant in ((), (10, (-50.0, 49.0))), ((4, (-10, 30)),) * 2:
        for got, expected in zip(
            kdsl.histogram(X, *given), np.histogram(X, *meant), strict=True
        ):
            assert_array_equal(got, expected)


def test_products():
    assert_array_equal(kdsl.matmul(X, X[0].T), X @ X[0].T)
    q = X[None] / 50
    weights = np.tril(np.exp(q @ q.mT / np.sqrt(5)))
    assert_allclose(
        kdsl.attention(q, q, q, causal=True),
        weights / weights.sum(-1, keepdims=True) @ q,
        atol=1e-5,
    )
    assert_allclose(kdsl.kde([0.0, 2.0], [1.0], [1.0], lambda u: 2 - abs(u)), [1])
    assert_allclose(kdsl.clicks([[np.log(4) + 0j]], [[1 + 0j]]), [0.25, 0.75])


class Line(NamedTuple):
    slope: float32
    offset: float32


def test_lambdas_as_operators_and_transformations():
    for limit in 0, 10:
        assert kdsl.reduce(X, lambda a, b: max(a, b), -np.inf) == X.max()
        assert kdsl.sum(kdsl.Input(X).then(lambda v: v > limit)) == (limit < X).sum()  # noqa: B023
    assert_array_equal(
        kdsl.map(lambda v, w, i: v * w + i[2], X, X[0, 0], kdsl.Index()),
        X * X[0, 0] + np.arange(5),
    )
    assert_array_equal(
        kdsl.map(lambda i, table: table[i], np.array([2, 0]), kdsl.Whole(X[0, 0])),
        X[0, 0, [2, 0]],
    )

    a, b, y = np.array([[0, 2, 0.5], [1, 4, 1], [0, 0, 0]], np.float32)
    kdsl.scan(
        kdsl.Input(a, b).then(lambda pair: Line(*pair)),
        lambda f, g: Line(g.slope * f.slope, g.slope * f.offset + g.offset),
        Line(1, 0),
        out=kdsl.Output(y).after(lambda f: f.offset),
    )
    assert y.tolist() == [1, 6, 4]


def test_a_plan_with_a_kernel_and_algorithms():
    @kdsl.kernel
    def shift(x, by):
        x[kdsl.global_id(0)] += by

    builder = kdsl.PlanBuilder()
    x, by = builder.parameter("x", 5, float32), builder.scalar("by", float32)
    peak, sums = builder.parameter("peak", (), float32), builder.temporary(5, float32)
    kdsl.cumsum(x, out=sums)
    shift[1, 5](sums, by)
    kdsl.max(sums[1:], out=peak)
    with pytest.raises(kdsl.ArgumentError, match="needs out="):
        kdsl.sum(x)
    plan = builder.build()
    for i, row in enumerate(X[0]):
        result = np.zeros((), np.float32)
        plan(row, i, result)
        assert result == row.cumsum()[1:].max() + i


def test_ragged_products_and_probes():
    a = kdsl.RaggedArray.packed(np.arange(1.0, 6), [(2, 2), (1, 1)])
    x, y = (
        kdsl.RaggedArray.packed(values, [2, 1])
        for values in ([1.0, 1, 10], np.zeros(3))
    )
    probes = kdsl.Probes(y, [(1, 4), (2, 4)])
    for gamma in 0, 1:
        kdsl.ragged_gemv(a, x, y, [[(0, 0)], [(1, 1)]], gamma=gamma)
        probes.record()
    assert probes.drain(0).tolist() == [[3, 7], [4, 8]]
    assert y[1].item() == 51


def test_the_tuner(tmp_path, monkeypatch):
    monkeypatch.setenv("KDSL_TUNING_FILE", str(tmp_path / "tuning.json"))

    def configure(items):
        if items == 4:
            raise ValueError("not four")

        @kdsl.kernel
        def double(x):
            for k in range(items if items != 8 else 7):
                x[kdsl.global_id(0) * items + k] *= 2

        return double, 2, 32 // items

    x, tunables = kdsl.full(64, 1.0), {"items": [1, 2, 4, 8]}
    result = kdsl.tune(configure, tunables, x, name="double")
    assert {t.choices["items"] for t in result.trials if t.rejection} == {4, 8}
    assert kdsl.tuned(tunables, name="double") == result.best.choices
    assert x.numpy().tolist() == [1] * 64

    result = kdsl.tune_plan(
        lambda builder, x, y: kdsl.sum(x, out=y, stream=builder),
        x,
        kdsl.zeros(()),
        budget=2,
    )
    assert result.best.milliseconds >= 0
