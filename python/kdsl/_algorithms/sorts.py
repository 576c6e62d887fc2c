"""Stable sorts, searches and top-k."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._array import empty
from .._errors import ArgumentError
from .._placement import Placement, is_array
from .._transforms import Input
from .calls import as_array, as_input, axes_of, flat, run, run_into_array
from .primitives import copy, in_one_type


def sort_copies(
    name: str,
    arrays: Sequence[Any],
    outs: Sequence[Any],
    options: Sequence[Any],
    stream: Any,
    is_flat: bool = False,
) -> list[Any]:
    """The library sorts in place, so this copies first, unless an output is its
    input."""
    arrays = [as_array(each) for each in arrays]
    given = [each for each in (*arrays, *outs, *options) if is_array(each)]
    with Placement(stream, given) as placement:
        options = [placement.read(each) if is_array(each) else each for each in options]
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
            getattr(_core, f"plan_{name}")(placement.builder._raw, *work, *options)
        else:
            getattr(_core, name)(*work, *options, placement.stream)
        return [
            placement.result(flat(made) if is_flat else made, made.dtype)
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
    options = [_core.SortOptions(axes_of(axis), descending)]
    return sort_copies("sort", [a], [out], options, stream, axis is None)[0]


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
    options = [_core.SortOptions(axes_of(axis), descending)]
    return tuple(
        sort_copies("sort_pairs", [keys, values], out, options, stream, axis is None)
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


def searchsorted(
    a: Any, v: Any, side: str = "left", *, out: Any = None, stream: Any = None
) -> Any:
    if side not in ("left", "right"):
        raise ArgumentError(f"side must be 'left' or 'right', not {side!r}")
    if not isinstance(v, Input):
        a, v = in_one_type(a, v, stream)
    return run(
        "searchsorted", [as_array(a), as_input(v)], [_core.Side[side]], out, stream
    )


def topk(
    a: Any,
    k: int,
    axis: int = -1,
    largest: bool = True,
    *,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Gives the best (values, positions), in order. NaN is the largest value."""
    options = [_core.TopKOptions(k, axis, largest)]
    return run("topk", [as_input(a)], options, out, stream, outputs=2)
