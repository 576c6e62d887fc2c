"""Kernels and device functions that are written in Python."""

import functools
import operator
import sys
import types
from collections.abc import Callable
from typing import Any, NamedTuple, overload

from . import _core, _source, _types
from ._arguments import Arguments, Shape, arrays_in
from ._capture import Capture, Guard, defaults_of, guards_hold
from ._errors import ArgumentError
from ._nodes import Node, builtin
from ._placement import Placement

Launcher = Callable[..., None]


class Launchable:
    """What all kernels have, whatever their source."""

    # A kernel that `_core.launch` may use without asking, with its guards.
    _ready: tuple[_core.Kernel, tuple[Guard, ...]] | None = None
    __name__: str

    def _version(self, arguments: Arguments | None = None) -> _core.Kernel:
        raise NotImplementedError

    def _complete(self, given: tuple[Any, ...]) -> tuple[Any, ...]:
        return given

    def __getitem__(self, config: Any) -> Launcher:
        """`kernel[grid, block, stream, shared_bytes](...)` queues a launch."""
        return functools.partial(_core.launch, self, config)

    def __call__(self, *arguments: Any) -> Any:
        raise ArgumentError(
            f"the launch configuration was not specified: write {self.__name__}[grid, "
            "block](...)"
        )

    def forall(self, items: int, stream: Any = None) -> Launcher:
        """A launch of at least `items` items, along one dimension."""
        ready = self._ready
        size = (ready[0] if ready else self._version()).group_size()
        return self[
            -(-operator.index(items) // size) if items >= 0 else items, size, stream
        ]

    def _launch(self, config: Any, given: tuple[Any, ...]) -> None:
        shape, given = Shape.parse(config), self._complete(given)
        with Placement(shape.where, list(arrays_in(given))) as placement:
            arguments = Arguments(placement, given)
            kernel, launch = self._version(arguments), shape.on(placement.stream)
            if placement.builder:
                placement.builder._raw.launch(kernel, launch, arguments.values)
                return
            kernel.launch(launch, arguments.values)
            if placement.copies:
                written = (
                    kernel.written(launch, arguments.values)
                    if kernel.has_source
                    else [not a.readonly for a in arguments.arrays]
                )
                placement.written += [
                    a
                    for a, writes in zip(arguments.arrays, written, strict=True)
                    if writes
                ]

    def max_groups(self, block: Any, *given: Any, shared_bytes: int = 0) -> int:
        """The largest grid for a kernel with a grid barrier, with these arguments."""
        shape, given = (
            Shape.parse((1, block, None, shared_bytes)),
            self._complete(given),
        )
        with Placement(None, list(arrays_in(given))) as placement:
            arguments = Arguments(placement, given)
            return self._version(arguments).max_groups(
                shape.on(placement.stream), arguments.values
            )

    def emit(self, stage: str, target: str, types: Any = ()) -> str:
        """The text at the stage "kdsl", "gpu", "llvm" or "asm", for a chip such as
        "gfx942"."""
        if stage.upper() not in _core.Stage.__members__:
            raise ArgumentError(
                f"the stage must be 'kdsl', 'gpu', 'llvm' or 'asm', not {stage!r}"
            )
        return self._version().emit(_core.Stage[stage.upper()], target, specs_of(types))

    def resources(self, target: str, types: Any = ()) -> _core.Resources:
        return self._version().resources(target, specs_of(types))


def specs_of(given: Any) -> list[_types.Spec]:
    if isinstance(given, str):
        return _core.Module.empty().parse_signature(given)
    found = [_types.as_type(each) for each in given]
    if not all(found):
        raise ArgumentError(f"{given!r} is not a list of types")
    return [each.spec for each in found if each]


class Frozen(NamedTuple):
    """A function as the compiler gets it, and when that stops being true."""

    node: Node
    guards: tuple[Guard, ...] = ()


class Function:
    """A decorated function. Device code may call it, if it is no kernel."""

    __name__: str
    _spelling = "kdsl"
    _decorator = "kdsl.device"
    _frozen: Frozen | None = None

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        function = getattr(function, "py_func", function)
        if not isinstance(function, types.FunctionType):
            raise ArgumentError(
                "only a Python function can be compiled, not an object of the class "
                f"{type(function).__name__}"
            )
        functools.update_wrapper(self, function)  # type: ignore[arg-type]
        self.py_func, self._options = function, options
        self._scope = caller_variables(function)
        _source.remember(function)

    def _undecorated(self, capture: Capture) -> Node:
        return capture.function(
            self.py_func, self._spelling, self._scope, isinstance(self, Launchable)
        )

    def _kdsl_describe(self, capture: Capture) -> Node:
        if self.py_func is None and self._frozen:
            return self._frozen.node
        options = {
            name: describe_option(capture, value)
            for name, value in self._options.items()
        }
        return builtin(self._decorator)(self._undecorated(capture), **options)

    def _freeze(self) -> Frozen:
        if not self._frozen or not guards_hold(self._frozen.guards):
            capture = Capture(self._spelling)
            self._frozen = Frozen(capture.value(self), tuple(capture.guards))
        return self._frozen

    def __getstate__(self) -> dict[str, Any]:
        """By value, with its source, so the other process need not have its module."""
        kept = {name: value for name, value in vars(self).items() if name in PICKLED}
        options = {"fastmath": self._options.get("fastmath", False)}
        return kept | {
            "py_func": None,
            "_options": options,
            "_frozen": Frozen(self._freeze().node),
        }

    def __repr__(self) -> str:
        return f"<{self._decorator} {self.__name__}>"


PICKLED = (
    "__name__",
    "__qualname__",
    "__doc__",
    "__module__",
    "_defaults",
    "_settings",
    "_signatures",
    "_is_device",
    "signatures",
)


def describe_option(capture: Capture, value: Any) -> Node:
    """A signature may be a string, a tuple, an object such as `void(f4[:])`, or a
    list."""
    if isinstance(value, list):
        return builtin("as_list")(
            Node("items", tuple(describe_option(capture, each) for each in value))
        )
    if not hasattr(value, "return_type"):
        return capture.value(value)
    returned = _types.as_type(value.return_type)
    is_void = returned is None or returned.spec == _types.NONE
    if not value.args and not is_void:
        return Node("items", ())
    result = builtin("numba.void") if is_void else capture.value(returned)
    return result(*map(capture.value, value.args))


def caller_variables(function: types.FunctionType) -> dict[str, Any]:
    """Those that its annotations name, if they are strings. They will soon be gone."""
    text = " ".join(
        each for each in function.__annotations__.values() if isinstance(each, str)
    )
    frame: types.FrameType | None = sys._getframe()
    while text and frame:
        if any(each is function.__code__ for each in frame.f_code.co_consts):
            return (
                {}
                if frame.f_locals is frame.f_globals
                else {n: v for n, v in frame.f_locals.items() if n in text}
            )
        frame = frame.f_back
    return {}


class DeviceFunction(Function):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """On the host it is a plain Python function."""
        return self.py_func(*arguments, **keywords)


class Kernel(Function, Launchable):
    """A Python function that runs once for each work-item of a launch."""

    _decorator = "kdsl.kernel"
    # How many versions it keeps, as captured values change.
    MOST_VERSIONS = 32

    def __init__(self, function: Any, options: dict[str, Any], **settings: Any) -> None:
        super().__init__(function, options)
        self._settings = settings
        code, defaults = self.py_func.__code__, defaults_of(self.py_func)
        names = code.co_varnames[: code.co_argcount]
        self._defaults = (
            len(names),
            tuple(defaults[name] for name in names if name in defaults),
        )

    def _complete(self, given: tuple[Any, ...]) -> tuple[Any, ...]:
        count, defaults = self._defaults
        missing = count - len(given)
        return given + defaults[-missing:] if 0 < missing <= len(defaults) else given

    @functools.cached_property
    def _compile(self) -> Callable[[Node], _core.Kernel]:
        settings = self._settings
        return functools.lru_cache(self.MOST_VERSIONS)(
            lambda node: _core.Module.empty(**settings).kernel_of(node.constant)
        )

    def _version(self, arguments: Arguments | None = None) -> _core.Kernel:
        node, guards = self._freeze()
        if arguments and arguments.classes:
            return self._compile(Capture().with_classes(node, arguments.classes))
        kernel = self._compile(node)
        self._ready = (kernel, guards)
        return kernel


def decorate(
    make: Callable[[Any, dict[str, Any]], Any], first: Any, options: dict[str, Any]
) -> Any:
    """`first` is the function, or else a signature or None, and then a decorator is
    wanted."""
    if isinstance(first, types.FunctionType | Function) or hasattr(first, "py_func"):
        return make(
            first, {name: value for name, value in options.items() if value is not None}
        )
    if first is not None:
        if (
            not isinstance(first, str | tuple | list)
            and not hasattr(first, "return_type")
            and not _types.as_type(first)
        ):
            raise ArgumentError(
                "expected a Python function or a signature, not an object of the "
                f"class {type(first).__name__}"
            )
        options = options | {"signature": first}
    return lambda function: make(
        function, {name: value for name, value in options.items() if value is not None}
    )


@overload
def kernel(function: Callable[..., None], /) -> Kernel: ...
@overload
def kernel(
    signature: Any = None,
    /,
    *,
    fastmath: bool = False,
    wave_size: int | None = None,
    max_group_size: int | None = None,
    group_size: int | None = None,
    bounds_checks: bool | None = None,
) -> Callable[[Callable[..., None]], Kernel]: ...
def kernel(
    first: Any = None,
    /,
    *,
    signature: Any = None,
    fastmath: bool = False,
    wave_size: int | None = None,
    max_group_size: int | None = None,
    group_size: int | None = None,
    bounds_checks: bool | None = None,
) -> Any:
    """Makes a kernel of a function. It is compiled at its first launch."""
    sizes = {
        "wave_size": wave_size,
        "max_group_size": max_group_size,
        "group_size": group_size,
    }
    make = functools.partial(Kernel, bounds_checks=bounds_checks)
    return decorate(make, first, {"signature": signature, "fastmath": fastmath} | sizes)


def device(
    first: Any = None, /, *, signature: Any = None, fastmath: bool = False
) -> Any:
    """Makes a device function, which runs inside the kernels that call it."""
    return decorate(
        DeviceFunction, first, {"signature": signature, "fastmath": fastmath}
    )
