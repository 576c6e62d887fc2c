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
    builder = _core.PlanBuilder(placement.device)
    plan(builder, *arguments)
    builder.build().run((), placement.stream)


def run(
    name: str,
    inputs: Sequence[Any],
    options: Sequence[Any],
    out: Any,
    stream: Any,
    shaped: Callable[[Array], Array] | None = None,
) -> Any:
    """Calls `_core.name` for a new array, which `shaped` may view, or else
    `_core.plan_name`."""
    output = out if out is None or isinstance(out, Output) else Output(out)
    if out is not None and not is_array(out) and output is not out:
        raise ArgumentError(
            f"out must be an array, not an object of the class {type(out).__name__}"
        )
    chains = [each if isinstance(each, Input) else Input(each) for each in inputs] + (
        [output] if output else []
    )
    with Placement(
        stream, [array for chain in chains for array in chain._all_arrays()]
    ) as placement:
        placed = [
            each._place(placement) if isinstance(each, Input) else placement.read(each)
            for each in inputs
        ]
        if output:
            add_steps(
                placement,
                getattr(_core, f"plan_{name}"),
                *placed,
                output._place(placement),
                *options,
            )
            return out
        if placement.builder:
            raise ArgumentError(
                "a step of a plan needs out=, such as a temporary of its builder"
            )
        made = getattr(_core, name)(*placed, *options, placement.stream)
        return placement.result(
            shaped(Array(made)) if shaped else made, chains[0].arrays[0].dtype
        )


def run_into_array(
    name: str, inputs: Sequence[Any], options: Any, out: Any, stream: Any
) -> Any:
    """For the algorithms whose output takes no transformations."""
    chains = [as_input(each) for each in inputs]
    with Placement(
        stream, [out, *(array for chain in chains for array in chain._all_arrays())]
    ) as placement:
        placed = [
            each._place(placement) if isinstance(each, Input) else placement.read(each)
            for each in inputs
        ]
        add_steps(
            placement,
            getattr(_core, f"plan_{name}"),
            *placed,
            placement.write(out),
            options,
        )
    return out
