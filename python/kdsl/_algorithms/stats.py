"""Kernel density estimation, softmax, the norms and random numbers."""

from typing import Any

from .. import _core
from .._capture import describe
from .._errors import ArgumentError
from .._placement import Placement
from .calls import Axis, as_array, as_input, as_output, axes_of, run


def kde(
    samples: Any,
    support: Any,
    bandwidths: Any,
    density: Any = None,
    *,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """A kernel density estimate at the points `support`, by default with the normal
    density."""
    arrays = [as_array(each) for each in (samples, support, bandwidths)]
    return run(
        "kde", arrays, [None if density is None else describe(density)], out, stream
    )


def softmax(x: Any, axis: Axis = -1, *, out: Any = None, stream: Any = None) -> Any:
    return run("softmax", [as_input(x)], [axes_of(axis)], out, stream)


def layer_norm(
    x: Any,
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-5,
    axis: Axis = -1,
    *,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """`(x - mean) / sqrt(variance + eps) * weight + bias`."""
    return run(
        "layer_norm", norm_inputs(x, weight, bias), [axes_of(axis), eps], out, stream
    )


def rms_norm(
    x: Any,
    weight: Any = None,
    bias: Any = None,
    eps: float = 1e-5,
    axis: Axis = -1,
    *,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """`x / sqrt(mean(x ** 2) + eps) * weight + bias`."""
    return run(
        "rms_norm", norm_inputs(x, weight, bias), [axes_of(axis), eps], out, stream
    )


def norm_inputs(x: Any, *affine: Any) -> list[Any]:
    return [as_input(x), *(None if each is None else as_array(each) for each in affine)]


def fill_random(
    out: Any,
    seed: Any,
    distribution: str = "uniform",
    *parameters: float,
    stream: Any = None,
) -> Any:
    """`parameters` are (low, high) for "uniform" and "integers", and (mean, deviation)
    for "normal". They are (0, 1) by default."""
    if distribution not in ("uniform", "normal", "integers"):
        raise ArgumentError(
            "distribution must be 'uniform', 'normal' or 'integers', not "
            f"{distribution!r}"
        )
    chosen = getattr(_core.Distribution, distribution)(*parameters or (0, 1))
    output = as_output(out)
    with Placement(stream, list(output._all_arrays())) as placement:
        placed = output._place(placement)
        if placement.builder:
            _core.plan_fill_random(placement.builder._raw, placed, chosen, seed)
        else:
            _core.fill_random(placed, chosen, seed, placement.stream)
    return out
