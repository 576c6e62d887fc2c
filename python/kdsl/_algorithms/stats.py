"""Kernel density estimates."""

from typing import Any

from .._capture import describe
from .calls import as_array, run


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
