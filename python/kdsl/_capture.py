"""Describes a Python function, with all that it captures, to the compiler."""

import builtins
import cmath
import enum
import functools
import math
import operator
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _errors, _source, _types
from ._nodes import Name, Node, builtin, type_node
from ._source import Chain

# A guard tells whether a captured value is as it was: either a dict or an object,
# with a key or an attribute's name and the value found there (`...` if none), or else
# a function.
Guard = tuple[Any, str, Any] | Callable[[], bool]
Members = tuple[tuple[str, Node], ...]

MODULES = {
    "cmath": "cmath",
    "math": "math",
    "numpy": "numpy",
    "operator": "operator",
    "typing": "typing",
    "kdsl": "kdsl",
    "kdsl.roc": "kdsl.roc",
    "numba.cuda": "kdsl.cuda",
    **{
        f"kdsl.cuda{part}": f"kdsl.cuda{part}"
        for part in ("", ".cg", ".libdevice", ".random")
    },
}
DECORATORS = {"cuda": "kdsl.cuda.jit", "roc": "kdsl.roc.jit"}
# As in HostObject.h.
RECORD, GENERIC_RECORD, ENUM, INT_ENUM = range(4)
BINDINGS = {staticmethod: 0, types.FunctionType: 1, property: 2, classmethod: 3}


def guards_hold(guards: Iterable[Guard]) -> bool:
    def holds(guard: Guard) -> bool:
        if callable(guard):
            return guard()
        holder, key, value = guard
        return (
            holder.get(key, ...) if type(holder) is dict else getattr(holder, key, ...)
        ) is value

    return all(map(holds, guards))


def has_equal(holder: Any, name: str, value: Any) -> bool:
    return bool(getattr(holder, name) == value)


def unusable(reason: str) -> Node:
    return Node("unusable", reason)


def number(value: Any) -> Node:
    if isinstance(value, float):
        return Node("real", value.hex())
    if isinstance(value, complex):
        return builtin("complex")(number(value.real), number(value.imag))
    if type(value) is int and -(2**63) <= value < 2**63:
        return Node("integer", value)
    return (
        builtin(repr(value))
        if value.bit_length() < 128
        else unusable("it has over 128 bits")
    )


def known_function(value: Any) -> Node | None:
    """One of Python's or NumPy's that the language has too, or may have."""
    name = getattr(value, "__name__", None)
    if not isinstance(name, str):
        return None
    if name == "prange" and value.__module__.startswith("numba"):
        return builtin("range")
    for module in (builtins, math, cmath, operator, np):
        if vars(module).get(name) is value:
            return builtin(name if module is builtins else f"{module.__name__}.{name}")
    return None


class Capture:
    """One description. `spelling` says whose rules an undecorated function follows."""

    def __init__(self, spelling: str = "kdsl") -> None:
        self.spelling = spelling
        self.guards: list[Guard] = []
        # By identity, with the object to keep that unique. None while in progress.
        self.seen: dict[tuple[int, str], tuple[Any, Node | None]] = {}

    def once(self, value: Any, describe: Callable[[], Node], meanwhile: Node) -> Node:
        key = (id(value), "" if isinstance(value, type) else self.spelling)
        if key not in self.seen:
            self.seen[key] = (value, None)
            self.seen[key] = (value, describe())
        return self.seen[key][1] or meanwhile

    def value(self, value: Any, chains: Iterable[Chain] = ((),)) -> Node:
        """`chains` are the attributes that will be read, should it be a mere object."""
        if value is None:
            return builtin("None")
        if isinstance(value, enum.Enum):
            return self.value(type(value))(self.value(value.value))
        if isinstance(value, np.ndarray) and all(
            c[:1] in (("shape",), ("size",), ("ndim",)) for c in chains
        ):
            return self.namespace(value, chains)
        if isinstance(value, np.ndarray | np.generic):
            return self.array(value)
        if isinstance(value, int | float | complex):
            return number(value)
        if isinstance(value, str):
            return Node("string", value.encode(errors="replace").decode())
        if isinstance(value, tuple | list | dict | range):
            return self.once(
                value, lambda: self.container(value), unusable("it holds itself")
            )
        return self.definition(value) or self.namespace(value, chains)

    def definition(self, value: Any) -> Node | None:
        recursion = unusable("recursion is not supported")
        if isinstance(value, Name):
            return value._kdsl_node
        if isinstance(value, types.ModuleType) and value.__name__ in MODULES:
            return builtin(MODULES[value.__name__])
        if not isinstance(value, type) and hasattr(type(value), "_kdsl_describe"):
            return self.once(value, lambda: value._kdsl_describe(self), recursion)
        if isinstance(value, type) and issubclass(value, Exception):
            _errors.raisable[value.__name__] = value
            return unusable("an exception can only be raised")
        # `int` is both a function and a type, and `np.float32` counts as a type.
        known = known_function(value)
        if known and (value in _types.PYTHON or not _types.as_type(value)):
            return known
        if _types.is_record_class(value) or isinstance(value, enum.EnumType):
            own = _types.as_type(value)
            return self.once(
                value,
                lambda: self.class_(value, own),
                type_node(own) if own else recursion,
            )
        if own := _types.as_type(value):
            return self.type_(own)
        if _types.is_from(value, "numba") and hasattr(value, "py_func"):
            return self.once(
                value, lambda: self.plain(value.py_func, "cuda"), recursion
            )
        if isinstance(value, types.FunctionType):
            return self.once(value, lambda: self.plain(value, self.spelling), recursion)
        return None

    def type_(self, own: _types.Type) -> Node:
        return self.with_classes(type_node(own), own.classes)

    def with_classes(self, node: Node, classes: Iterable[type]) -> Node:
        for each in classes:
            node = builtin("with_class")(node, self.value(each))
        return node

    def container(self, value: Any) -> Node:
        if isinstance(value, range):
            return builtin("range")(*map(number, (value.start, value.stop, value.step)))
        if isinstance(value, tuple):
            items = tuple(map(self.value, value))
            return (
                self.value(type(value))(*items)
                if hasattr(value, "_fields")
                else Node("items", items)
            )

        def contents() -> list[Any]:
            return [*value, *value.values()] if isinstance(value, dict) else value

        before = list(contents())
        self.guards.append(
            lambda: (
                len(now := contents()) == len(before)
                and all(map(operator.is_, now, before))
            )
        )
        if isinstance(value, dict):
            return builtin("as_dict")(self.value(tuple(value.items())))
        return builtin("as_list")(self.value(tuple(value)))

    def array(self, value: Any) -> Node:
        if isinstance(value, np.str_):
            return self.value(str(value))
        element = _types.from_dtype(value.dtype)
        if not element:
            return unusable(f"kernels have no type for the dtype {value.dtype}")
        if value.size > 1 << 20:
            return unusable(
                "a constant array has at most 1048576 elements; pass it as an argument"
            )
        if isinstance(value, np.ndarray | np.void):
            before = (value.shape, value.dtype, value.tobytes())
            self.guards.append(
                lambda: (value.shape, value.dtype, value.tobytes()) == before
            )
        data = np.asarray(value).astype(_types.stored(value.dtype)[1]).tobytes()
        return self.with_classes(
            Node("array", element.spec, value.shape, data), element.classes
        )

    def namespace(self, value: Any, chains: Iterable[Chain]) -> Node:
        inner: dict[str, list[Chain]] = {}
        for chain in sorted(chains):
            if chain:
                inner.setdefault(chain[0], []).append(chain[1:])
        if not inner:
            is_array = hasattr(value, "__dlpack__") or hasattr(
                value, "__cuda_array_interface__"
            )
            advice = "; pass it as an argument" if is_array else ""
            return unusable(
                f"it is an object of the class {type(value).__name__}{advice}"
            )
        members = []
        for name, rest in inner.items():
            if hasattr(value, name):
                member = getattr(value, name)
                # An array makes its `shape` anew each time.
                if isinstance(value, np.ndarray):
                    self.guards.append(
                        functools.partial(has_equal, value, name, member)
                    )
                else:
                    self.guards.append((value, name, member))
                members.append((name, self.value(member, rest)))
        return Node(
            "namespace",
            getattr(value, "__name__", type(value).__name__),
            tuple(members),
        )

    def class_(self, kind: Any, own: _types.Type | None) -> Node:
        if own is None:
            spec = (
                "record",
                ("bool",) * len(kind._fields),
                kind.__name__,
                kind._fields,
            )
            return Node("class_", GENERIC_RECORD, spec, (), (), ())
        if hasattr(kind, "__members__"):
            which = INT_ENUM if issubclass(kind, int) else ENUM
            spec, values = (
                ("record", (), kind.__name__, ()),
                {n: m.value for n, m in kind.__members__.items()},
            )
            bases = [kind]
        else:
            which, spec, values = RECORD, own.spec, kind._field_defaults
            bases = kind.__mro__[: kind.__mro__.index(tuple)]
        members: dict[str, tuple[Node, int]] = {}
        for base in reversed(bases):
            for name, member in vars(base).items():
                function = (
                    member.fget
                    if isinstance(member, property)
                    else getattr(member, "__func__", member)
                )
                if isinstance(function, types.FunctionType):
                    if (
                        function.__module__ == base.__module__
                        and function.__globals__.get("__name__") == base.__module__
                    ):
                        members[name] = (
                            self.lazily(function, "kdsl", scope={kind.__name__: kind}),
                            BINDINGS[type(member)],
                        )
                elif not name.startswith("_") and name not in (
                    *values,
                    *getattr(kind, "_fields", ()),
                ):
                    members[name] = (self.value(member), BINDINGS[staticmethod])
        nodes = tuple((name, node) for name, (node, _) in members.items())
        made = Node(
            "class_",
            which,
            spec,
            self.members(values),
            nodes,
            tuple(b for _, b in members.values()),
        )
        return self.with_classes(made, own.classes[:-1])

    def members(self, values: dict[str, Any]) -> Members:
        return tuple((name, self.value(value)) for name, value in values.items())

    def plain(self, function: types.FunctionType, spelling: str) -> Node:
        node = self.lazily(function, spelling)
        if spelling == "kdsl" or node.maker == "unusable":
            return node
        return builtin(DECORATORS[spelling])(node, device=builtin("True"))

    def lazily(
        self,
        function: types.FunctionType,
        spelling: str,
        scope: dict[str, Any] | None = None,
    ) -> Node:
        """A function that device code may never call need not be fit for it."""
        try:
            return self.function(function, spelling, scope or {})
        except _errors.CompileError as error:
            return unusable(str(error).partition("\n")[0].replace(" error:", ""))

    def function(
        self,
        function: types.FunctionType,
        spelling: str,
        scope: dict[str, Any],
        is_kernel: bool = False,
    ) -> Node:
        """`scope` has names that annotations in strings may use, besides globals."""
        source = _source.source_of(function, may_be_executed=spelling != "kdsl")
        outer, self.spelling = self.spelling, spelling
        try:
            found = (
                (name, self.read(function, name, chains))
                for name, chains in source.reads.items()
            )
            captures = tuple((name, node) for name, node in found if node)
            annotations = (
                () if spelling == "cuda" else self.annotations(function, scope)
            )
            defaults = () if is_kernel else self.members(defaults_of(function))
        finally:
            self.spelling = outer
        name = function.__name__ if function.__name__.isidentifier() else "lambda_"
        file = Node(
            "file", source.filename.encode(errors="replace").decode(), source.text
        )
        return Node(
            "function",
            name,
            file,
            source.begin,
            source.end,
            captures,
            annotations,
            defaults,
        )

    def read(
        self, function: types.FunctionType, name: str, chains: set[Chain]
    ) -> Node | None:
        """None for a builtin, and for a name that is not defined yet."""
        cells = dict(
            zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        )
        guard: tuple[Any, str, Any]
        if name in cells:
            try:
                guard = (cells[name], "cell_contents", cells[name].cell_contents)
            except ValueError:
                self.guards.append(lambda: False)
                return None
        else:
            guard = (
                function.__globals__,
                sys.intern(name),
                function.__globals__.get(name, ...),
            )
        self.guards.append(guard)
        if guard[2] is ...:
            return None
        if isinstance(guard[2], type) and issubclass(guard[2], Exception):
            _errors.raisable[name] = guard[2]
        return self.value(guard[2], chains)

    def annotations(
        self, function: types.FunctionType, scope: dict[str, Any]
    ) -> Members:
        """One that is no type of the language, such as `np.ndarray`, allows
        anything."""
        found = []
        for name, written in function.__annotations__.items():
            # With postponed annotations, one in quotes is quoted twice.
            while isinstance(written, str):
                try:
                    written = eval(written, function.__globals__, scope)
                except Exception as error:
                    code = function.__code__
                    place = f"{code.co_filename}:{code.co_firstlineno}"
                    raise _errors.CompileError(
                        f"{place}: error: cannot evaluate the annotation of '{name}': "
                        f"{error}"
                    ) from None
            if written is None or _types.as_type(written):
                found.append((name, self.value(written)))
        return tuple(found)


def defaults_of(function: types.FunctionType) -> dict[str, Any]:
    code = function.__code__
    names = reversed(code.co_varnames[: code.co_argcount])
    last = dict(zip(names, reversed(function.__defaults__ or ()), strict=False))
    return last | (function.__kwdefaults__ or {})


def describe(value: Any, spelling: str = "kdsl") -> Any:
    """The constant for a value that is used once, such as an algorithm's operator."""
    capture = Capture(spelling)
    if isinstance(value, types.FunctionType) and spelling == "kdsl":
        return capture.function(value, spelling, {}).constant
    node = capture.value(value)
    if node.maker == "unusable":
        raise _errors.ArgumentError(
            f"device code cannot use {value!r}: {node.arguments[0]}"
        )
    return node.constant
