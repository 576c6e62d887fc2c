"""Functions that are fused into an algorithm's loads and stores."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from . import _core
from ._arguments import Arguments, arrays_in
from ._capture import describe
from ._placement import Placement, is_array


class Whole(NamedTuple):
    """An extra argument that is the array itself, and not its matching element."""

    array: Any


class Index:
    """An extra argument that is the element's index, as a tuple."""


class Chain:
    def __init__(self, *arrays: Any) -> None:
        self.arrays = tuple(a if is_array(a) else np.asarray(a) for a in arrays)
        self.steps: tuple[tuple[Any, tuple[Any, ...]], ...] = ()

    def _with(self, function: Any, extras: tuple[Any, ...]) -> Self:
        chain = type(self)(*self.arrays)
        chain.steps = (*self.steps, (function, extras))
        return chain

    def _all_arrays(self) -> Iterator[Any]:
        yield from self.arrays
        for _, extras in self.steps:
            yield from arrays_in(extras)

    def _placed_steps(
        self, placement: Placement
    ) -> Iterator[tuple[_core.Constant, list[_core.Extra]]]:
        def extra(value: Any) -> _core.Extra:
            if isinstance(value, Index):
                return _core.Extra.index()
            if is_array(value):
                return _core.Extra(placement.read(value))
            whole = value.array if isinstance(value, Whole) else value
            return _core.Extra.whole(Arguments(placement, (whole,)).values[0])

        for function, extras in self.steps:
            yield describe(function), [extra(each) for each in extras]


class Input(Chain):
    """What an algorithm reads. Several arrays are broadcast, and give tuples."""

    def then(self, function: Any, *extras: Any) -> Self:
        """Replaces each value by `function(value, *extras)`."""
        return self._with(function, extras)

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(array.shape for array in self.arrays))

    @property
    def ndim(self) -> int:
        return max(len(array.shape) for array in self.arrays)

    def _place(self, placement: Placement) -> _core.Input:
        arrays: list[_core.Array] = [placement.read(array) for array in self.arrays]
        placed = _core.Input(arrays[0]) if len(arrays) == 1 else _core.Input.zip(arrays)
        for step in self._placed_steps(placement):
            placed = placed.then(*step)
        return placed


class Output(Chain):
    """What an algorithm writes. Several arrays take the members of tuples."""

    def after(self, function: Any, *extras: Any) -> Self:
        """Applies `function` to each result, before the functions so far."""
        return self._with(function, extras)

    def _place(self, placement: Placement) -> _core.Output:
        placed = _core.Output.unzip([placement.write(array) for array in self.arrays])
        for step in self._placed_steps(placement):
            placed = placed.after(*step)
        return placed
