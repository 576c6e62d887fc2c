"""Compile-time values as plain data, which can be compared and pickled."""

import collections
import functools
import threading
import weakref
from typing import Any, NoReturn

from . import _core
from ._types import Type


class Node:
    """A call of one of `_core.Constant`'s makers. Equal nodes are one object, so
    the compiler knows what it has seen before."""

    maker: str
    arguments: tuple[Any, ...]

    def __new__(cls, maker: str, *arguments: Any) -> "Node":
        with lock:
            node = living.get((maker, arguments))
            if node is None:
                node = living[maker, arguments] = super().__new__(cls)
                node.maker, node.arguments = maker, arguments
        return node

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.maker, *self.arguments)

    @functools.cached_property
    def constant(self) -> Any:
        if self.maker == "function":
            recent.append(self)
        make = (
            _core.SourceFile
            if self.maker == "file"
            else getattr(_core.Constant, self.maker)
        )
        return make(*map(realise, self.arguments))

    def __call__(self, *arguments: "Node", **keywords: "Node") -> "Node":
        return Node("call", self, (*arguments, *keywords.values()), tuple(keywords))


lock = threading.RLock()
living: weakref.WeakValueDictionary[Any, Node] = weakref.WeakValueDictionary()
# A lambda that is written in a call is made anew each time, but is compiled once.
recent: collections.deque[Node] = collections.deque(maxlen=256)


def realise(argument: Any) -> Any:
    if isinstance(argument, Node):
        return argument.constant
    return tuple(map(realise, argument)) if isinstance(argument, tuple) else argument


def builtin(expression: str) -> Node:
    """An expression of the built-in modules, such as `kdsl.barrier`."""
    return Node("library", "builtin.host", expression)


def type_node(value: Type) -> Node:
    return Node("type", value.spec)


class Name:
    """Something of the language, which Python can hand to device code but not run."""

    def __init__(self, path: str, node: Node | None = None) -> None:
        self._path = path
        self._kdsl_node = node or builtin(path)

    def __repr__(self) -> str:
        return self._path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Name(f"{self._path}.{name}")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        self._refuse()

    def __bool__(self) -> bool:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise RuntimeError(
            f"{self._path} exists only inside kernels and device functions"
        )


def device_name(path: str) -> Any:
    """In device code it is whatever the language says, so its type is left open."""
    return Name(path)
