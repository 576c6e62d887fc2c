"""Algorithms that keep some of an array's values, taken in C order.

Without `out=`, they wait for the device to learn how many that is. With it, each output
is a vector with room for all the values, and the last is one int64 for the count.
"""

from typing import Any

from .calls import as_input, run
from .primitives import operation_of
from .sorts import sort


def extract(condition: Any, arr: Any, *, out: Any = None, stream: Any = None) -> Any:
    """`arr[condition != 0]`."""
    inputs = [as_input(arr), as_input(condition)]
    return run("select", inputs, [], out, stream, outputs=2)


def stable_partition(
    condition: Any, arr: Any, *, out: Any = None, stream: Any = None
) -> Any:
    """Gives (the values for which `condition` holds and then the others, the number
    of the former)."""
    inputs = [as_input(arr), as_input(condition)]
    return run("partition", inputs, [], out, stream, outputs=2)


def flatnonzero(a: Any, *, out: Any = None, stream: Any = None) -> Any:
    return run("flatnonzero", [as_input(a)], [], out, stream, outputs=2)


def run_lengths(a: Any, *, out: Any = None, stream: Any = None) -> Any:
    """Gives the (first value, length) of each run of equal values."""
    return run("run_lengths", [as_input(a)], [], out, stream, outputs=3)


def unique(
    ar: Any, *, return_counts: bool = False, out: Any = None, stream: Any = None
) -> Any:
    if return_counts:
        return run_lengths(sort(ar, None, stream=stream), out=out, stream=stream)
    return run("unique", [as_input(ar)], [], out, stream, outputs=2)


def reduce_by_key(
    keys: Any,
    values: Any,
    op: Any = None,
    identity: Any = None,
    *,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Gives the (first key, total of the values) of each run of equal keys."""
    inputs = [as_input(keys), as_input(values)]
    return run(
        "reduce_by_key", inputs, [operation_of(op, identity)], out, stream, outputs=3
    )
