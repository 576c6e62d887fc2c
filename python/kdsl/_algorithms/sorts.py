"""Stable sorts."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._array import empty
from .._errors import ArgumentError
from .._placement import Placement
from .calls import as_array, axes_of, flat, run, run_into_array
from .primitives import copy


def sort_copies(
    name: str,
    arrays: Sequence[Any],
    outs: Sequence[Any],
    axis: int | None,
    descending: bool,
    stream: Any,
) -> list[Any]:
    """The library sorts in place, so this copies first, unless an output is its
    input."""
    arrays, options = (
        [as_array(each) for each in arrays],
        _core.SortOptions(axes_of(axis), descending),
    )
    with Placement(
        stream, [*arrays, *(out for out in outs if out is not None)]
    ) as placement:
        work = []
        for array, out in zip(arrays, outs, strict=True):
            source = placement.read(array)
            if out is None and placement.builder:
                raise ArgumentError(
                    "a step of a plan needs out=, which may be the input itself"
                )
            work.append(
                empty(source.shape, source.dtype, device=placement.device)
                if out is None
                else placement.write(out)
            )
            if out is not array and placement.builder:
                copy(source, out=work[-1], stream=placement.builder)
            elif out is not array:
                work[-1]._copy_from(source, placement.stream)
        if placement.builder:
            getattr(_core, f"plan_{name}")(placement.builder._raw, *work, options)
        else:
            getattr(_core, name)(*work, options, placement.stream)
        return [
            placement.result(flat(made) if axis is None else made, made.dtype)
            if out is None
            else out
            for made, out in zip(work, outs, strict=True)
        ]


def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """A sorted copy. Every `kind` is stable. `out=a` sorts in place."""
    return sort_copies("sort", [a], [out], axis, descending, stream)[0]


def sort_pairs(
    keys: Any,
    values: Any,
    axis: int | None = -1,
    *,
    descending: bool = False,
    out: tuple[Any, Any] = (None, None),
    stream: Any = None,
) -> tuple[Any, ...]:
    """The keys in order, and the values moved with them."""
    return tuple(
        sort_copies("sort_pairs", [keys, values], out, axis, descending, stream)
    )


def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Any = None,
    stream: Any = None,
) -> Any:
    options = _core.SortOptions(axes_of(axis), descending)
    if out is not None:
        return run_into_array("argsort", [as_array(a)], options, out, stream)
    return run(
        "argsort",
        [as_array(a)],
        [options],
        None,
        stream,
        flat if axis is None else None,
    )
