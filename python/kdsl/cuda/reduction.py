"""`cuda.reduce`, on the library's reduction."""

from typing import Any

from .._algorithms import primitives
from .._files import Deferred
from .._nodes import Node
from .._transforms import Input
from .api import to_device
from .dispatcher import CUDADispatcher


def helper(name: str) -> Deferred:
    return Deferred(name, Node("library", "numba.launchers", name))


class Reduce:
    """Makes a reduction of a function of two values, which must be associative and
    commutative."""

    def __init__(self, functor: Any) -> None:
        self._functor = CUDADispatcher(functor, {"device": True})

    def __call__(
        self,
        arr: Any,
        size: int | None = None,
        res: Any = None,
        init: Any = 0,
        stream: Any = 0,
    ) -> Any:
        if arr.ndim != 1:
            raise TypeError("only support 1D array")
        values = to_device(arr, stream)[:size]
        dtype = values.dtype
        combine, identity = (
            helper("make_partial")(self._functor, dtype),
            helper("absent")(dtype),
        )
        total = primitives.reduce(
            Input(values).then(helper("present")), combine, identity, stream=stream
        )
        result = primitives.map(
            helper("make_finish")(self._functor, dtype),
            total,
            dtype.type(init),
            stream=stream,
        )
        if res is None:
            return result[()]
        res[:1] = result
        return None


reduce = Reduce
