"""`vectorize` and `guvectorize`, as Numba's are for `target="cuda"`."""

import functools
import math
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core, _types
from .._array import Array
from .._capture import Capture
from .._files import LoadedKernel
from .._nodes import Node
from .._numba import Declared, read_signature
from .._types import DType
from .api import as_cuda_array, device_array, is_cuda_array, to_device
from .dispatcher import CUDADispatcher
from .reduction import Reduce

GROUP_SIZE = 256


def element_of(spec: _types.Spec) -> DType:
    return _types.dtype_of(spec[1] if spec[0] == "array" else spec)


class Vectorized:
    """A function with a list of signatures, and a kernel that loops for each."""

    __name__: str
    _factory: str

    def __init__(self, function: Any) -> None:
        self._function = getattr(function, "py_func", function)
        self.__name__, self.__doc__ = self._function.__name__, self._function.__doc__
        self._loops: dict[Declared, CUDADispatcher] = {}
        self._kernels: dict[Declared, LoadedKernel] = {}

    def add(self, signature: Any) -> None:
        self._loops[read_signature(signature)] = CUDADispatcher(
            self._function, {"device": True, "signature": signature}
        )

    def disable_compile(self) -> None:
        """`numba.vectorize` calls this and the next."""

    def build_ufunc(self) -> "Vectorized":
        return self

    def _choose(self, inputs: Sequence[Any]) -> Declared:
        """The first loop of these very types, or else the first that loses nothing."""

        def fits(value: Any, wanted: DType, casting: Any) -> bool:
            is_number = not value.ndim and not isinstance(value, Array)
            if casting == "same_kind" and not is_number and len(self._loops) > 1:
                return bool(np.can_cast(value.dtype, wanted))
            return bool(np.can_cast(value.dtype, wanted, casting)) or (
                is_number
                and casting == "no"
                and any(x.ndim for x in inputs)
                and np.can_cast(value.dtype, wanted, "same_kind")
            )

        for casting in ("no", "safe", "same_kind"):
            for declared in self._loops:
                if all(
                    fits(x, element_of(spec), casting)
                    for x, spec in zip(inputs, declared.parameters, strict=False)
                ):
                    return declared
        raise TypeError(
            f"no matching signature of '{self.__name__}' for "
            f"{', '.join(str(x.dtype) for x in inputs)}"
        )

    def _launch(
        self, declared: Declared, count: int, stream: Any, *arguments: Any
    ) -> None:
        if declared not in self._kernels:
            made = Node("library", "numba.launchers", self._factory)(
                Capture().value(self._loops[declared])
            )
            self._kernels[declared] = LoadedKernel(
                _core.Module.empty().kernel_of(made.constant), ()
            )
        self._kernels[declared][-(-count // GROUP_SIZE), GROUP_SIZE, stream](*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_function": None, "_kernels": {}}


def operand(value: Any) -> Any:
    return as_cuda_array(value) if is_cuda_array(value) else np.asarray(value)


def on_device(value: Any, dtype: DType, stream: Any) -> Array:
    if not isinstance(value, Array):
        return to_device(value.astype(dtype, copy=False), stream)
    if value.dtype != dtype:
        raise TypeError(
            f"a device array of {value.dtype} does not support .astype(), and {dtype} "
            "is wanted"
        )
    return value


def deliver(made: Any, out: Any, stays: bool) -> Any:
    if out is not None and not isinstance(out, Array):
        out[...] = made.copy_to_host().reshape(out.shape)
    return out if out is not None else made if stays else made.copy_to_host()[()]


class CUDAVectorize(Vectorized):
    _factory = "make_ufunc"

    def __init__(
        self,
        func: Any,
        identity: Any = None,
        cache: bool = False,
        targetoptions: dict[str, Any] | None = None,
    ) -> None:
        for option in targetoptions or ():
            if option != "nopython":
                raise KeyError(
                    "Unrecognized options. cuda vectorize target does not support "
                    f"option: '{option}'"
                )
            warnings.warn(
                "nopython kwarg for cuda target is redundant",
                RuntimeWarning,
                stacklevel=4,
            )
        super().__init__(func)

    def __call__(self, *given: Any, out: Any = None, stream: Any = 0) -> Any:
        count = len(next(iter(self._loops)).parameters)
        if len(given) == count + 1 and out is None:
            given, out = given[:-1], given[-1]
        if len(given) != count:
            raise TypeError(f"'{self.__name__}' takes {count} inputs, not {len(given)}")
        inputs, out = (
            [operand(each) for each in given],
            None if out is None else operand(out),
        )
        declared = self._choose(inputs)
        shape = np.broadcast_shapes(
            *(each.shape for each in (*inputs, *([] if out is None else [out])))
        )
        if out is not None and out.shape != shape:
            raise ValueError(
                f"the output has the shape {out.shape}, but the result has {shape}"
            )
        made = (
            out
            if isinstance(out, Array)
            else device_array(shape, element_of(declared.result), stream=stream)
        )
        arrays = [
            on_device(x, element_of(spec), stream).broadcast_to(shape)
            for x, spec in zip(inputs, declared.parameters, strict=True)
        ]
        arrays.append(made)
        if all(each.flags.c_contiguous for each in arrays):
            arrays = [each.reshape(made.size) for each in arrays]
        self._launch(declared, made.size, stream, tuple(arrays[:-1]), arrays[-1])
        return deliver(made, out, any(isinstance(each, Array) for each in inputs))

    def reduce(self, arg: Any, stream: Any = 0) -> Any:
        values = operand(arg)
        if not len(values):
            raise TypeError("Reduction on an empty array.")
        declared = self._choose([values, values])
        values = on_device(values, element_of(declared.parameters[0]), stream)
        return reducer(self._loops[declared])(values[1:], init=values[0], stream=stream)


reducer = functools.lru_cache(32)(Reduce)


class CUDAGUFuncVectorize(Vectorized):
    _factory = "make_gufunc"

    def __init__(
        self,
        func: Any,
        sig: str,
        identity: Any = None,
        cache: bool = False,
        targetoptions: dict[str, Any] | None = None,
        writable_args: Sequence[Any] = (),
    ) -> None:
        options = dict(targetoptions or {})
        if not options.pop("nopython", True):
            raise TypeError("nopython flag must be True")
        if options or writable_args:
            raise TypeError(
                "The following target options are not supported: "
                f"{', '.join(options or ['writable_args'])}"
            )
        super().__init__(func)
        sides = [
            [re.findall(r"\w+", axes) for axes in re.findall(r"\(([^()]*)\)", side)]
            for side in sig.split("->")
        ]
        if len(sides) != 2 or {name for axes in sides[1] for name in axes} - {
            name for axes in sides[0] for name in axes
        }:
            raise ValueError(f"{sig!r} is not a layout such as '(m,n),(n)->(m)'")
        self._inputs, self._outputs = sides

    def add(self, signature: Any) -> None:
        if result := read_signature(signature).result:
            raise TypeError(
                "guvectorized functions cannot return values: the signature specifies "
                f"{_types.Type(result)} return type"
            )
        super().add(signature)

    def _split(self, given: tuple[Any, ...], out: Any) -> tuple[list[Any], list[Any]]:
        few, many = len(self._inputs), len(self._inputs) + len(self._outputs)
        if len(given) not in (few, many):
            spelt = [
                f"{n} positional argument{'s' * (n != 1)}"
                for n in (few, many, len(given))
            ]
            raise TypeError(
                f"This gufunc accepts {spelt[0]} (inputs only) or {spelt[1]} (with "
                f"outputs). Got {spelt[2]}."
            )
        if out is not None and len(given) > few:
            raise ValueError(
                "cannot specify argument 'out' as both positional and keyword"
            )
        outs = given[few:] or (
            out
            if isinstance(out, tuple)
            else [out] * len(self._outputs)
            if out is None
            else [out]
        )
        return [operand(each) for each in given[:few]], [
            None if each is None else operand(each) for each in outs
        ]

    def __call__(self, *given: Any, out: Any = None, stream: Any = 0) -> Any:
        inputs, outs = self._split(given, out)
        declared, extents = self._choose(inputs), {}  # type: ignore[var-annotated]
        for number, (value, names) in enumerate(zip(inputs, self._inputs, strict=True)):
            core = value.shape[value.ndim - len(names) :]
            if value.ndim < len(names) or any(
                extents.setdefault(n, e) != e for n, e in zip(names, core, strict=True)
            ):
                raise ValueError(
                    f"arg #{number + 1}: the shape {value.shape} does not fit "
                    f"({', '.join(names)})"
                )
        loop = np.broadcast_shapes(
            *(
                x.shape[: x.ndim - len(n)]
                for x, n in zip(inputs, self._inputs, strict=True)
            )
        )
        operands: list[Array] = []
        results = []
        for value, names, spec in zip(
            inputs + outs,
            self._inputs + self._outputs,
            declared.parameters,
            strict=True,
        ):
            shape, dtype = (*loop, *(extents[name] for name in names)), element_of(spec)
            if len(operands) < len(inputs):
                array = on_device(value, dtype, stream).broadcast_to(shape)
            elif value is not None and value.size != math.prod(shape):
                raise ValueError(
                    f"an output has the shape {value.shape}, but the result has {shape}"
                )
            else:
                array = (
                    device_array(shape, dtype, stream=stream)
                    if value is None
                    else on_device(value, dtype, stream)
                )
                results.append((array, value))
                array = array if array.shape == shape else array.reshape(shape)
            # A number may be declared as an array of one element, and an output must
            # be.
            operands.append(
                array._select((..., None))
                if spec[0] == "array" and not names
                else array
            )
        self._launch(
            declared, math.prod(loop), stream, tuple(operands), loop, math.prod(loop)
        )
        stays = any(isinstance(each, Array) for each in inputs)
        delivered = tuple(deliver(array, value, stays) for array, value in results)
        return delivered[0] if len(delivered) == 1 else delivered


def with_signatures(
    make: Callable[[Any], Vectorized], signatures: Any
) -> Callable[[Any], Any]:
    if (
        callable(signatures) and not hasattr(signatures, "return_type")
    ) or not signatures:
        raise TypeError("a vectorized function needs a list of signatures")

    def decorate(function: Any) -> Vectorized:
        made = make(function)
        for signature in signatures if isinstance(signatures, list) else [signatures]:
            made.add(signature)
        return made

    return decorate


def vectorize(
    signatures: Any,
    *,
    target: str = "cuda",
    identity: Any = None,
    cache: bool = False,
    **options: Any,
) -> Callable[[Any], Any]:
    """Makes a function of numbers take arrays, as a NumPy ufunc does."""
    return with_signatures(
        lambda function: CUDAVectorize(function, targetoptions=options), signatures
    )


def guvectorize(
    signatures: Any,
    layout: str,
    *,
    target: str = "cuda",
    identity: Any = None,
    cache: bool = False,
    **options: Any,
) -> Callable[[Any], Any]:
    """Likewise for a function of arrays, with a `layout` such as "(m,n),(n)->(m)"."""
    return with_signatures(
        lambda function: CUDAGUFuncVectorize(function, layout, targetoptions=options),
        signatures,
    )
