"""Matrix products and attention."""

from typing import Any

from .. import _core, _types
from .calls import as_array, as_input, run
from .primitives import in_one_type


def matmul(
    x1: Any,
    x2: Any,
    out: Any = None,
    *,
    dtype: Any = None,
    tf32: bool = False,
    stream: Any = None,
) -> Any:
    """`tf32` lets matrix cores cut float32 factors to 10 bits of fraction."""
    wanted = None if dtype is None else _types.stored(_types.dtype(dtype))[0]
    return run(
        "matmul",
        [as_input(x1), as_input(x2)],
        [_core.MatmulOptions(wanted, tf32)],
        out,
        stream,
    )


def vecdot(
    x1: Any, x2: Any, out: Any = None, *, axis: int = -1, stream: Any = None
) -> Any:
    return run("dot", in_one_type(x1, x2, stream), [axis], out, stream)


def csr_matvec(
    data: Any, indices: Any, indptr: Any, x: Any, *, out: Any = None, stream: Any = None
) -> Any:
    """`scipy.sparse.csr_array((data, indices, indptr)) @ x`."""
    data, x = in_one_type(data, x, stream)
    return run(
        "csr_matvec", [data, as_array(indices), as_array(indptr), x], [], out, stream
    )


def attention(
    q: Any,
    k: Any,
    v: Any,
    *,
    causal: bool = False,
    scale: float | None = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """`softmax(q @ k.T * scale) @ v`, on arrays of (batch, heads, length, size)."""
    return run(
        "attention",
        [as_array(each) for each in (q, k, v)],
        [_core.AttentionOptions(causal, scale)],
        out,
        stream,
    )
