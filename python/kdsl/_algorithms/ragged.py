"""Many matrices of unlike shapes in one array, and products and records of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from .. import _core
from .._array import Array, HostArray, as_shape
from .._foreign import asarray
from .._placement import Placement


class RaggedArray(_core.RaggedArray):
    """Items of one flat array: (start, rows, columns, row stride, column stride), in
    elements."""

    def __init__(self, flat: Any, items: Iterable[Sequence[int]]) -> None:
        self.flat, self.items = asarray(flat), [tuple(item) for item in items]
        super().__init__(self.flat, self.items)

    @classmethod
    def packed(cls, flat: Any, shapes: Iterable[Any]) -> "RaggedArray":
        """Vectors or matrices of these shapes, one after another in C order."""
        items, start = [], 0
        for shape in shapes:
            rows, columns = (*as_shape(shape), 1)[:2]
            items.append((start, rows, columns, columns, 1))
            start += rows * columns
        return cls(flat, items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Array:
        return self.flat._like(self._item(range(len(self))[index]), self.flat.dtype)


def ragged_gemv(
    a: RaggedArray,
    x: RaggedArray,
    y: RaggedArray,
    terms: Sequence[Sequence[tuple[int, int]]],
    *,
    alpha: Any = 1.0,
    beta: Any = 0.0,
    gamma: Any = 0.0,
    y_in: RaggedArray | None = None,
    subset: Sequence[int] | None = None,
    stream: Any = None,
) -> None:
    """`y[b] = gamma + beta * y_in[b] + alpha * sum(a[i] @ x[j] for i, j in
    terms[b])`."""

    def coefficient(value: Any) -> Any:
        if isinstance(value, RaggedArray):
            return value
        return (
            asarray(value, device=y.flat.device)
            if getattr(value, "ndim", 0)
            else float(value)
        )

    gemv = _core.RaggedGemv(
        a,
        x,
        y,
        terms,
        coefficient(alpha),
        coefficient(beta),
        coefficient(gamma),
        y_in,
        subset,
    )
    with Placement(stream, [a.flat, x.flat, y.flat]) as placement:
        if placement.builder:
            _core.plan_ragged_gemv(placement.builder._raw, gemv)
        else:
            _core.ragged_gemv(gemv, placement.stream)


class Probes:
    """Records each of `vectors` over time, with a (period, capacity) for each."""

    def __init__(self, vectors: RaggedArray, probes: Sequence[tuple[int, int]]) -> None:
        self._raw, self._flat = _core.Probes(vectors, probes), vectors.flat

    def record(self, stream: Any = None) -> None:
        """Makes one call, or adds one to a plan if `stream` is its builder."""
        with Placement(stream, [self._flat]) as placement:
            if placement.builder:
                self._raw.plan(placement.builder._raw)
            else:
                self._raw.record(placement.stream)

    def drain(self, probe: int) -> HostArray:
        """Takes the rows out of a probe's buffer."""
        return Array(
            self._raw.drain(probe, self._flat.device.default_stream)
        )._in_place()
