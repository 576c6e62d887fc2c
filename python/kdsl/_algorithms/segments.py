"""Algorithms on each segment `a[offsets[i] : offsets[i + 1]]` of a vector."""

from typing import Any

from .. import _core
from .calls import as_array, as_input, run
from .primitives import operation_of
from .sorts import sort_copies


def segment_reduce(
    a: Any,
    offsets: Any,
    op: Any = None,
    identity: Any = None,
    *,
    out: Any = None,
    stream: Any = None,
) -> Any:
    inputs = [as_input(a), as_array(offsets)]
    return run("segment_reduce", inputs, [operation_of(op, identity)], out, stream)


def segment_scan(
    a: Any,
    offsets: Any,
    op: Any = None,
    identity: Any = None,
    *,
    exclusive: bool = False,
    deterministic: bool = False,
    out: Any = None,
    stream: Any = None,
) -> Any:
    options = [
        operation_of(op, identity),
        _core.SegmentedScanOptions(exclusive, deterministic),
    ]
    return run("segment_scan", [as_input(a), as_array(offsets)], options, out, stream)


def segment_sort(
    keys: Any,
    offsets: Any,
    values: Any = None,
    *,
    descending: bool = False,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Gives the sorted keys, or with `values` the pair of both."""
    if values is None:
        options = [None, as_array(offsets), descending]
        return sort_copies("segment_sort", [keys], [out], options, stream)[0]
    options = [as_array(offsets), descending]
    return tuple(
        sort_copies(
            "segment_sort", [keys, values], out or (None, None), options, stream
        )
    )
