"""Fourier transforms, and the click distribution."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._array import empty
from .._errors import ArgumentError
from .._files import Deferred
from .._nodes import Node
from .._placement import Placement
from .._transforms import Input
from .calls import as_array, as_input, as_output, axes_of, run


def resized(
    a: Any, lengths: Sequence[int | None], axes: Sequence[int], stream: Any
) -> Any:
    """Cuts an array, or pads it with zeros."""
    if all(length is None for length in lengths):
        return a
    if isinstance(a, Input):
        raise ArgumentError(
            "only an array can be given another length, and not an Input"
        )
    a = as_array(a)
    shape = list(a.shape)
    for axis, length in zip(axes, lengths, strict=True):
        shape[axis] = shape[axis] if length is None else length
    common = tuple(slice(min(pair)) for pair in zip(shape, a.shape, strict=True))
    if isinstance(a, np.ndarray):
        made: Any = np.zeros(shape, a.dtype)
        made[common] = a[common]
        return made
    with Placement(stream, [a]) as placement:
        source = placement.read(a)
        made = empty(shape, source.dtype, device=placement.device)
        made._clear(placement.stream)
        made._select(common)._copy_from(source._select(common), placement.stream)
    return made


def normed(
    values: Input, lengths: Sequence[int], norm: str | None, inverse: bool
) -> Input:
    """Scales the values of a transform of these lengths."""
    if norm in (None, "backward"):
        return values
    if norm not in ("ortho", "forward"):
        raise ArgumentError(
            f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}"
        )
    power = (0.5 if norm == "ortho" else 1) * (1 if inverse else -1)
    scale = Deferred("scale", Node("library", "transforms", "scale_in_type"))
    return values.then(scale, float(np.prod(lengths) or 1) ** power)


def transform(
    a: Any,
    lengths: Sequence[int | None] | None,
    axes: Sequence[int] | None,
    norm: str | None,
    inverse: bool,
    out: Any,
    stream: Any,
) -> Any:
    rank = as_input(a).ndim
    axes = (
        range(-(rank if lengths is None else len(lengths)), 0) if axes is None else axes
    )
    values = as_input(resized(a, lengths or [None] * len(axes), axes, stream))
    values = normed(
        values, [values.shape[axis] for axis in axes] if norm else [], norm, inverse
    )
    return run("fft", [values], [_core.FftOptions(axes_of(axes), inverse)], out, stream)


def fft(
    a: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    return transform(a, [n], [axis], norm, False, out, stream)


def ifft(
    a: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    return transform(a, [n], [axis], norm, True, out, stream)


def fftn(
    a: Any,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    return transform(a, s, axes, norm, False, out, stream)


def ifftn(
    a: Any,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: str | None = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    return transform(a, s, axes, norm, True, out, stream)


def rfft(
    a: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    values = as_input(resized(a, [n], [axis], stream))
    values = normed(values, [values.shape[axis]] if norm else [], norm, False)
    return run("rfft", [values], [axis], out, stream)


def irfft(
    a: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    out: Any = None,
    *,
    stream: Any = None,
) -> Any:
    values = as_input(a)
    if out is not None:
        length = as_output(out).arrays[0].shape[axis]
        if n not in (None, length):
            raise ArgumentError(f"n is {n}, but out has the length {length}")
        return run("irfft", [normed(values, [length], norm, True)], [axis], out, stream)
    lengths = [n or 2 * (values.shape[axis] - 1)] if norm else []
    return run("irfft", [normed(values, lengths, norm, True)], [n, axis], None, stream)


def clicks(alpha: Any, beta: Any, *, out: Any = None, stream: Any = None) -> Any:
    """The click distribution of Gaussian boson sampling."""
    return run("clicks", [as_array(alpha), as_array(beta)], [], out, stream)
