"""A kernel's arguments and its launch's shape, from what the caller wrote."""

import enum
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from . import _core, _types
from ._array import Array
from ._errors import ArgumentError
from ._placement import Placement, is_array


class Shape(NamedTuple):
    """What stands in `kernel[...]`."""

    grid: tuple[int, ...]
    block: tuple[int, ...]
    where: Any = None
    shared_bytes: int = 0

    @staticmethod
    def parse(config: Any) -> "Shape":
        if not isinstance(config, tuple) or not 2 <= len(config) <= 4:
            raise ArgumentError(
                "a launch is written kernel[grid, block] or kernel[grid, block, "
                "stream, shared_bytes]"
            )
        shape = Shape(sizes(config[0], "grid"), sizes(config[1], "block"), *config[2:])
        if not 0 <= operator.index(shape.shared_bytes) < 2**63:
            raise ArgumentError(
                f"a launch cannot have {shape.shared_bytes} bytes of shared memory"
            )
        return shape

    def on(self, stream: _core.Stream) -> _core.LaunchConfig:
        return _core.LaunchConfig(
            self.grid, self.block, stream, operator.index(self.shared_bytes)
        )


def sizes(given: Any, what: str) -> tuple[int, ...]:
    items = list(given) if np.iterable(given) else [given]
    if not 1 <= len(items) <= 3:
        raise ArgumentError(
            f"{what}dim must be a sequence of 1, 2 or 3 integers, got {items}"
        )
    if not all(
        isinstance(each, int | np.integer) and abs(int(each)) < 2**63 for each in items
    ):
        raise ArgumentError(f"{what}dim must be a sequence of integers, got {items}")
    return tuple(map(int, items))


def arrays_in(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from arrays_in(item)
    elif is_array(value):
        yield value


class Arguments:
    """Values as `_core` takes them, with what the kernel must know of them."""

    def __init__(self, placement: Placement, given: tuple[Any, ...]) -> None:
        self.placement = placement
        # In the order in which the kernel has them.
        self.arrays: list[Array] = []
        # Of the records and enums among them.
        self.classes: dict[type, None] = {}
        self.values = tuple(map(self.convert, given))

    def convert(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, complex, _core.Scalar):
            return value
        if isinstance(value, enum.Enum):
            return self.member(value)
        if isinstance(value, tuple):
            return (
                self.record(value)
                if hasattr(value, "_fields")
                else tuple(map(self.convert, value))
            )
        if is_array(value):
            self.arrays.append(self.placement.read(value))
            self.note(_types.from_dtype(self.arrays[-1].dtype))
            return self.arrays[-1]
        if isinstance(value, np.generic) and (known := _types.from_dtype(value.dtype)):
            self.note(known)
            return self.conform(value, known.spec)
        if isinstance(value, int | float | complex):
            # Of a subclass, this gives the plain number.
            return value.conjugate().conjugate()
        hint = "; use a tuple or an array" if isinstance(value, list) else ""
        raise ArgumentError(
            f"a kernel cannot take an object of the class {type(value).__name__}{hint}"
        )

    def note(self, known: _types.Type | None) -> None:
        self.classes |= dict.fromkeys(known.classes if known else ())

    def member(self, value: enum.Enum) -> Any:
        if isinstance(value, int):
            return int(value)
        kind = type(value)
        self.classes[kind] = None
        field = _types.enum_field(kind)
        return _core.Record(
            kind.__name__,
            field,
            (value.value if field == "value" else list(kind).index(value),),
        )

    def record(self, value: Any) -> Any:
        if known := _types.as_type(type(value)):
            self.note(known)
            return self.conform(value, known.spec)
        return _core.Record(
            type(value).__name__,
            ",".join(value._fields),
            tuple(map(self.convert, value)),
        )

    def conform(self, value: Any, spec: _types.Spec) -> Any:
        """Python does not cast the fields of a record to their declared types."""
        if isinstance(value, _core.Scalar | enum.Enum) or spec[0] == "array":
            return self.convert(value)
        if isinstance(spec, str):
            # A declared parameter rounds it again, to the same value.
            return (
                np.float32(value)
                if spec in _types.EXTRA
                else np.dtype(spec).type(value)
            )
        members = tuple(
            self.conform(item, member)
            for item, member in zip(value, spec[1], strict=True)
        )
        return (
            members
            if spec[0] == "tuple"
            else _core.Record(spec[2], ",".join(spec[3]), members)
        )
