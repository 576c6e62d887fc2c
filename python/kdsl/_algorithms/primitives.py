"""Reductions, scans, copies and histograms."""

import builtins
import operator
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from .. import _core
from .._array import Array
from .._capture import describe
from .._errors import ArgumentError
from .._foreign import asarray, is_foreign
from .._placement import is_array
from .._transforms import Input
from .calls import Axis, as_array, as_input, axes_of, flat, run, run_into_array


def operation_of(op: Any, identity: Any) -> _core.Operation:
    if isinstance(op, _core.Operation):
        return op
    if op is None or isinstance(op, str):
        if op not in (None, "sum", "min", "max", "argmin", "argmax"):
            raise ArgumentError(f"there is no operation called {op!r}")
        return cast(_core.Operation, getattr(_core.Operation, op or "sum")())
    if identity is None:
        raise ArgumentError("an operator needs its identity, such as 0 for a sum")
    return _core.Operation(describe(op), describe(identity))


def reduce(
    a: Any,
    op: Any,
    identity: Any = None,
    axis: Axis = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    stream: Any = None,
) -> Any:
    """Combines the values along `axis`. `op` is associative and commutative."""
    values, axes = as_input(a), axes_of(axis)

    def keep(result: Array) -> Array:
        gone = (
            range(values.ndim)
            if axes is None
            else [each % values.ndim for each in axes]
        )
        return result._select(
            tuple(None if i in gone else slice(None) for i in range(values.ndim))
        )

    return run(
        "reduce",
        [values],
        [operation_of(op, identity), axes],
        out,
        stream,
        keep if keepdims else None,
    )


def sum(
    a: Any,
    axis: Axis = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    stream: Any = None,
) -> Any:
    op = _core.Operation.sum() if dtype is None else _core.Operation.add()
    return reduce(as_input(a, dtype), op, None, axis, out, keepdims, stream=stream)


def min(
    a: Any,
    axis: Axis = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    stream: Any = None,
) -> Any:
    return reduce(a, _core.Operation.min(), None, axis, out, keepdims, stream=stream)


def max(
    a: Any,
    axis: Axis = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    stream: Any = None,
) -> Any:
    return reduce(a, _core.Operation.max(), None, axis, out, keepdims, stream=stream)


def argmin(
    a: Any,
    axis: int | None = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    stream: Any = None,
) -> Any:
    return reduce(a, _core.Operation.argmin(), None, axis, out, keepdims, stream=stream)


def argmax(
    a: Any,
    axis: int | None = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    stream: Any = None,
) -> Any:
    return reduce(a, _core.Operation.argmax(), None, axis, out, keepdims, stream=stream)


def scan(
    a: Any,
    op: Any,
    identity: Any = None,
    axis: Axis = None,
    out: Any = None,
    *,
    exclusive: bool = False,
    deterministic: bool = False,
    stream: Any = None,
) -> Any:
    """Combines each value with all before it. With no axis, the result is flat."""
    values = as_input(a)
    options = [
        operation_of(op, identity),
        _core.ScanOptions(axes_of(axis), exclusive, deterministic),
    ]
    if axis is None and is_array(out) and len(out.shape) == 1 != values.ndim:
        run(
            "scan",
            [values],
            options,
            out.reshape(values.shape),
            stream,
        )
        return out
    return run("scan", [values], options, out, stream, flat if axis is None else None)


def cumsum(
    a: Any,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    op = _core.Operation.sum() if dtype is None else _core.Operation.add()
    return scan(as_input(a, dtype), op, None, axis, out, stream=stream)


def transpose(
    a: Any, axes: Sequence[int] | None = None, *, out: Any = None, stream: Any = None
) -> Any:
    """A contiguous copy, with the axes in another order."""
    values = as_input(a)
    return run(
        "transpose",
        [values],
        [list(range(values.ndim))[::-1] if axes is None else axes_of(axes)],
        out,
        stream,
    )


def copy(a: Any, *, out: Any = None, stream: Any = None) -> Any:
    values = as_input(a)
    return transpose(values, range(values.ndim), out=out, stream=stream)


def map(
    function: Any, a: Any, *others: Any, out: Any = None, stream: Any = None
) -> Any:
    """`function(a[i], *others)`, where arrays among the others give their matching
    element."""
    return copy(as_input(a).then(function, *others), out=out, stream=stream)


def count(
    values: Input, bins: int, limits: _core.BinRange | None, out: Any, stream: Any
) -> Any:
    if out is not None:
        return run_into_array("histogram", [values], limits, out, stream)
    return run("histogram", [values], [bins, limits], None, stream)


def histogram(
    a: Any,
    bins: int = 10,
    range: tuple[float, float] | None = None,
    *,
    out: Any = None,
    stream: Any = None,
) -> tuple[Any, Any]:
    """The counts in even bins, and the bins' edges as a NumPy array."""
    values = as_input(a)
    if range is None:
        is_empty = 0 in values.shape
        range = (
            (0, 1)
            if is_empty
            else (min(values, stream=stream).item(), max(values, stream=stream).item())
        )
    dtype = values.arrays[0].dtype
    is_known = isinstance(dtype, np.dtype) and dtype.kind == "f" and not values.steps
    edges = np.histogram_bin_edges(
        np.empty(0, dtype if is_known else float), operator.index(bins), range
    )
    low, high = (range[0] - 0.5, range[1] + 0.5) if range[0] == range[1] else range
    return count(
        values, bins, _core.BinRange(float(low), float(high)), out, stream
    ), edges


def bincount(x: Any, *, minlength: int = 0, out: Any = None, stream: Any = None) -> Any:
    """With `out`, its length is the number of bins, and other values are left out."""
    values = as_input(x)
    if out is None and 0 not in values.arrays[0].shape:
        if min(values, stream=stream).item() < 0:
            raise ArgumentError("bincount takes no negative values")
        minlength = builtins.max(minlength, int(max(values, stream=stream).item()) + 1)
    return count(values, minlength, None, out, stream)


def in_one_type(a: Any, b: Any, stream: Any) -> list[Any]:
    """The two arrays, with copies for those that lack NumPy's common type."""
    arrays = [as_array(a), as_array(b)]
    if arrays[0].dtype == arrays[1].dtype:
        return arrays
    types = [(asarray(each) if is_foreign(each) else each).dtype for each in arrays]
    common = np.result_type(*types)
    return [
        each if own == common else copy(as_input(each, common), stream=stream)
        for each, own in zip(arrays, types, strict=True)
    ]
