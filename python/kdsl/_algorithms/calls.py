"""What all algorithms share: placing their arrays, and running or planning them."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core, _types
from .._array import Array
from .._errors import ArgumentError
from .._files import Deferred
from .._nodes import Node
from .._placement import Placement, is_array
from .._transforms import Input, Output

Axis = int | Sequence[int] | None
CAST = Deferred("cast", Node("library", "transforms", "cast"))


def as_input(value: Any, dtype: Any = None) -> Input:
    chain = value if isinstance(value, Input) else Input(value)
    return chain if dtype is None else chain.then(CAST(_types.dtype(dtype)))


def as_array(value: Any) -> Any:
    return value if is_array(value) else np.asarray(value)


def axes_of(axis: Axis) -> list[int] | None:
    if axis is None:
        return None
    return [
        operator.index(each)
        for each in (axis if isinstance(axis, Sequence) else [axis])
    ]


def flat(array: Array) -> Array:
    return array.reshape(array.size)


def add_steps(placement: Placement, plan: Callable[..., None], *arguments: Any) -> None:
    """To the caller's plan, or else to one that runs at once."""
    if placement.builder:
        return plan(placement.builder._raw, *arguments)
    builder = _core.PlanBuilder(placement.device, {})
    plan(builder, *arguments)
    builder.build().run((), placement.stream)


def as_output(out: Any) -> Output:
    if not is_array(out) and not isinstance(out, Output):
        raise ArgumentError(
            f"out must be an array, not an object of the class {type(out).__name__}"
        )
    return out if isinstance(out, Output) else Output(out)


def run(
    name: str,
    inputs: Sequence[Any],
    options: Sequence[Any],
    out: Any,
    stream: Any,
    shaped: Callable[[Array], Array] | None = None,
    outputs: int = 1,
) -> Any:
    """Calls `_core.name` for new arrays, of which `shaped` may view one, or else
    `_core.plan_name`. With several `outputs`, `out` is a tuple of them."""
    if (
        outputs > 1
        and out is not None
        and (type(out) is not tuple or len(out) != outputs)
    ):
        raise ArgumentError(f"out must be a tuple of {outputs} arrays")
    sinks = [] if out is None else [*map(as_output, out if outputs > 1 else [out])]
    chains = [as_input(each) for each in inputs if each is not None]
    with Placement(
        stream, [array for chain in (*chains, *sinks) for array in chain._all_arrays()]
    ) as placement:
        placed = [place(each, placement) for each in inputs]
        if sinks:
            plan = getattr(_core, f"plan_{name}")
            written = [sink._place(placement) for sink in sinks]
            add_steps(placement, plan, *placed, *written, *options)
            return out
        if placement.builder:
            raise ArgumentError(
                "a step of a plan needs out=, such as a temporary of its builder"
            )
        made = getattr(_core, name)(*placed, *options, placement.stream)
        like = chains[0].arrays[0].dtype
        if isinstance(made, tuple):
            return tuple(
                each if isinstance(each, int) else placement.result(each, like)
                for each in made
            )
        return placement.result(shaped(Array(made)) if shaped else made, like)


def place(value: Any, placement: Placement) -> Any:
    if isinstance(value, Input):
        return value._place(placement)
    return None if value is None else placement.read(value)


def run_into_array(
    name: str, inputs: Sequence[Any], options: Any, out: Any, stream: Any
) -> Any:
    """For the algorithms whose output takes no transformations."""
    chains = [as_input(each) for each in inputs]
    with Placement(
        stream, [out, *(array for chain in chains for array in chain._all_arrays())]
    ) as placement:
        placed = [place(each, placement) for each in inputs]
        add_steps(
            placement,
            getattr(_core, f"plan_{name}"),
            *placed,
            placement.write(out),
            options,
        )
    return out
