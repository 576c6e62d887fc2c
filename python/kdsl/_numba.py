"""`jit`, as Numba's GPU targets have it."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core, _types
from ._arguments import Arguments, Shape
from ._array import Array, empty
from ._capture import Capture
from ._devices import default_device
from ._errors import ArgumentError
from ._kernel import Frozen, Kernel, Launcher, describe_option
from ._nodes import Node, builtin
from ._types import Spec, Type


class Declared(NamedTuple):
    """A signature, with None for a result that is void or is not given."""

    parameters: tuple[Spec, ...]
    result: Spec


@functools.lru_cache(256)
def parse(text: str) -> Declared:
    head, bracket, rest = text.strip().partition("(")
    is_call = bool(
        bracket and head and "," not in head.split("[")[0] and rest.endswith(")")
    )
    module = _core.Module.empty()
    is_void = not is_call or head.strip() in ("void", "none")
    parameters = module.parse_signature(
        rest[:-1] + "," if is_call and rest[:-1].strip() else "" if is_call else text
    )
    return Declared(
        tuple(parameters), None if is_void else module.parse_signature(head)[0]
    )


def read_signature(signature: Any) -> Declared:
    if isinstance(signature, str):
        return parse(signature)
    given = getattr(signature, "args", signature)
    parameters = (
        [_types.as_type(each) for each in given] if isinstance(given, tuple) else [None]
    )
    if not all(parameters):
        raise ArgumentError(
            f"{signature!r} is not a signature of types that kernels have"
        )
    result = _types.as_type(getattr(signature, "return_type", None))
    return Declared(
        tuple(each.spec for each in parameters if each),
        result.spec if result and result.spec != _types.NONE else None,
    )


def cost(value: Any, spec: Spec) -> float:
    """How bad it is to pass `value` for that type, much as Numba ranks conversions."""
    if isinstance(spec, str):
        if not isinstance(value, int | float | complex | np.number | np.bool_):
            return math.inf
        own, wanted = np.asarray(value).dtype, _types.dtype_of(spec)
        if own.kind == "c" != wanted.kind:
            return math.inf
        return (
            0
            if own == wanted
            else (1 if own.kind == wanted.kind else 1e3)
            * (1 if np.can_cast(own, wanted) else 1e6)
        )
    if spec[0] != "array":
        items = value if isinstance(value, tuple) else ()
        return (
            sum(map(cost, items, spec[1])) if len(items) == len(spec[1]) else math.inf
        )
    if not isinstance(value, Array) or (
        value._spec[1:3] != spec[1:3]
        and (isinstance(spec[1], str) or value.ndim != spec[2])
    ):
        return math.inf
    return 1 if spec[3] == "A" else 0 if value.flags[spec[3]] else math.inf


def cast(value: Any, spec: Spec) -> Any:
    """Numba casts a number to its parameter's type, whatever is lost."""
    if (
        isinstance(spec, str)
        and spec in _types.NUMPY_NAMES
        and cost(value, spec) < math.inf
    ):
        return np.asarray(value).astype(spec)[()]
    return (
        tuple(map(cast, value, spec[1]))
        if spec[0] == "tuple" and cost(value, spec) < math.inf
        else value
    )


def example(spec: Spec) -> Any:
    """Some value of that type."""
    if isinstance(spec, str):
        return _types.dtype_of(spec).type(0)
    if spec[0] == "array":
        return empty(
            (2,) * spec[2], _types.dtype_of(spec[1]), "F" if spec[3] == "F" else "C"
        )
    return tuple(map(example, spec[1]))


class Overload(NamedTuple):
    """One signature of a kernel."""

    dispatcher: "Dispatcher"
    declared: Declared

    def max_cooperative_grid_blocks(self, blockdim: Any, dynsmemsize: int = 0) -> int:
        values = map(example, self.declared.parameters)
        return self.dispatcher.max_groups(blockdim, *values, shared_bytes=dynsmemsize)


class Dispatcher(Kernel):
    """As in Numba, it may be both launched and called from device code, and what it
    captures is fixed when it is first compiled. With a signature, that is at once."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        signature = options.pop("signature", None)
        given = (
            signature
            if isinstance(signature, list)
            else []
            if signature is None
            else [signature]
        )
        checks = options.get("debug") or options.get("boundscheck")
        kept = {"fastmath": bool(options.get("fastmath"))}
        super().__init__(
            function,
            kept,
            bounds_checks=True if checks else None,
            debug_info=bool(options.get("lineinfo")),
        )
        self._is_device = bool(options.get("device"))
        self._signatures = [read_signature(each) for each in given]
        self.signatures = [getattr(each, "args", each) for each in given]
        if not self._is_device and any(each.result for each in self._signatures):
            raise ArgumentError("CUDA kernel must have void return type.")
        if given:
            self._freeze()

    @property
    def overloads(self) -> dict[Any, Overload]:
        return {
            key: Overload(self, declared)
            for key, declared in zip(self.signatures, self._signatures, strict=True)
        }

    def _freeze(self, capture: Capture | None = None) -> Frozen:
        """Keeps the function with no decorator, since it gets one for each use."""
        if not self._frozen:
            capture = capture or Capture(self._spelling)
            is_outermost = not capture.seen
            recursion = Node("unusable", "recursion is not supported")
            describe = functools.partial(
                capture.function, self.py_func, self._spelling, self._scope
            )
            self._frozen = Frozen(
                capture.once(self, describe, recursion) if is_outermost else describe()
            )
        return self._frozen

    def _decorated(
        self, node: Node, signatures: Sequence[Declared], is_device: bool
    ) -> Node:
        options = self._options | {"device": is_device}
        if signatures:
            options["signature"] = [
                _types.Signature(
                    tuple(map(Type, each.parameters)), each.result and Type(each.result)
                )
                if each.result or not is_device
                else tuple(map(Type, each.parameters))
                for each in signatures
            ]
        capture = Capture()
        return builtin(self._decorator)(
            node,
            **{
                name: describe_option(capture, value) for name, value in options.items()
            },
        )

    def _kdsl_describe(self, capture: Capture) -> Node:
        return self._decorated(
            self._freeze(capture).node, self._signatures, is_device=True
        )

    def _version(self, arguments: Arguments | None = None) -> _core.Kernel:
        signatures = self._signatures[:1]
        if arguments and self._signatures:
            signatures = [self._choose(arguments)]
            arguments.values = (
                tuple(map(cast, arguments.values, signatures[0].parameters))
                + arguments.values[len(signatures[0].parameters) :]
            )
        # A record is a reference, which is an array with no axes.
        signatures = [
            Declared(
                tuple(
                    ("array", p, 0, "A") if p[0] == "record" and p[1] else p
                    for p in each.parameters
                ),
                None,
            )
            for each in signatures
        ]
        try:
            node = self._decorated(self._freeze().node, signatures, is_device=False)
            kernel = self._compile(
                Capture().with_classes(node, arguments.classes if arguments else ())
            )
        except Exception:
            self._frozen = (
                self._frozen if self._signatures or self.py_func is None else None
            )
            raise
        if len(self._signatures) < 2:
            self._ready = (kernel, ())
        return kernel

    def _choose(self, arguments: Arguments) -> Declared:
        if len(self._signatures) == 1:
            return self._signatures[0]

        def total(declared: Declared) -> float:
            is_as_long = len(declared.parameters) == len(arguments.values)
            return (
                sum(map(cost, arguments.values, declared.parameters))
                if is_as_long
                else math.inf
            )

        best = min(self._signatures, key=total)
        if total(best) == math.inf:
            found = ", ".join(
                repr(Type(v._spec)) if isinstance(v, Array) else type(v).__name__
                for v in arguments.values
            )
            raise ArgumentError(f"No matching definition for argument type(s) {found}")
        return best

    def __getitem__(self, config: Any) -> Launcher:
        if self._is_device:
            raise RuntimeError("Cannot compile a device function as a kernel")
        if (
            type(config) is not tuple
            or len(config) != 2
            or type(config[0]) is not int
            or type(config[1]) is not int
        ):
            Shape.parse(config)
        return functools.partial(_core.launch, self, config)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return (
            self.py_func(*arguments, **keywords)
            if self._is_device
            else super().__call__()
        )

    def configure(
        self, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: int = 0
    ) -> Launcher:
        return self[griddim, blockdim, stream, sharedmem]

    def forall(  # type: ignore[override]
        self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0
    ) -> Launcher:
        if ntasks < 0:
            raise ArgumentError(
                f"Can't create ForAll with negative task count: {ntasks}"
            )
        size = operator.index(tpb) or 256
        return self[-(-operator.index(ntasks) // size), size, stream, sharedmem]

    def specialize(self, *arguments: Any) -> "Dispatcher":
        """Every launch finds its version as quickly as Numba's specialised ones do."""
        return self

    def _code_for(self, signature: Any) -> tuple[_core.Kernel, str, Sequence[Spec]]:
        if signature is None and len(self._signatures) != 1:
            raise ArgumentError(
                "this needs a signature, in the call or in the decorator"
            )
        declared = (
            self._signatures[0] if signature is None else read_signature(signature)
        )
        return (
            self._compile(self._decorated(self._freeze().node, [], is_device=False)),
            default_device().target,
            declared.parameters,
        )

    def inspect_asm(self, signature: Any = None) -> str:
        kernel, target, specs = self._code_for(signature)
        return kernel.emit(_core.Stage.ASM, target, specs)

    def inspect_llvm(self, signature: Any = None) -> str:
        kernel, target, specs = self._code_for(signature)
        return kernel.emit(_core.Stage.LLVM, target, specs)


# The options of Numba's `jit`. Most only steer its own compiler.
OPTIONS = {
    "boundscheck", "cache", "debug", "device", "fastmath", "forceinline", "inline",
    "launch_bounds", "lineinfo", "lto", "max_registers", "opt",
}  # fmt: skip


def check_options(options: dict[str, Any]) -> None:
    if unknown := [
        name for name, value in options.items() if name not in OPTIONS and value
    ]:
        raise ArgumentError(f"kdsl's jit has no option '{unknown[0]}'")
