"""The language's types, and what NumPy, Numba and `typing` call them.

A *spec* is a type as plain data, which is how it crosses to C++:

    "float32"
    ("array", element, rank, "A" or "C" or "F")
    ("tuple", members)
    ("record", members, name, fields)
"""

import dataclasses
import enum
import functools
import importlib
import sys
import typing
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _core
from ._errors import ArgumentError

Spec = Any
DType = np.dtype[Any]

NUMPY_NAMES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
# The types that NumPy lacks, with their names in the package ml_dtypes and sizes.
EXTRA = {
    "bfloat16": ("bfloat16", 2),
    "float8_e4m3": ("float8_e4m3fn", 1),
    "float8_e5m2": ("float8_e5m2", 1),
}
PYTHON = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
NONE: Spec = ("record", (), "None", ())

for _class in {
    *(np.dtype(name).type for name in NUMPY_NAMES),
    np.longlong,
    np.ulonglong,
}:
    _core.add_scalar_class(_class, np.dtype(_class).name)


@dataclasses.dataclass(frozen=True, repr=False)
class Type:
    """A type of the language, such as `kdsl.float32` or `kdsl.float32[:, ::1]`."""

    spec: Spec
    # The classes of the records in it.
    classes: tuple[type, ...] = dataclasses.field(default=(), compare=False)

    def __repr__(self) -> str:
        return _core.type_name(self.spec)

    def __getitem__(self, axes: Any) -> "Type":
        axes = axes if isinstance(axes, tuple) else (axes,)
        if axes and all(isinstance(axis, int) and axis > 0 for axis in axes):
            return Type(repeat(self.spec, axes), self.classes)
        unit = [i for i, axis in enumerate(axes) if axis == slice(None, None, 1)]
        whole = sum(axis == slice(None) for axis in axes)
        if whole + len(unit) < len(axes) or unit not in ([], [0], [len(axes) - 1]):
            raise ArgumentError(
                "an array type has ':' for each axis, or '::1' for the first or the "
                "last"
            )
        layout = "A" if not unit else "C" if unit == [len(axes) - 1] else "F"
        return Type(("array", self.spec, len(axes), layout), self.classes)

    def __call__(self, *values: Any) -> Any:
        """Casts a number, or with types makes a signature, as in Numba."""
        if all(isinstance(value, Type) for value in values):
            return Signature(values, self)
        return self.dtype.type(*values)

    @property
    def dtype(self) -> DType:
        """As an array's element. NumPy takes a type wherever it takes a dtype."""
        return dtype_of(self.spec, self.classes)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize


class Signature(typing.NamedTuple):
    args: tuple[Any, ...]
    return_type: Any


def repeat(spec: Spec, extents: tuple[int, ...]) -> Spec:
    for extent in reversed(extents):
        spec = ("tuple", (spec,) * extent)
    return spec


@functools.cache
def extra_dtype(name: str) -> DType:
    theirs, size = EXTRA[name]
    try:
        return typing.cast(
            DType, np.dtype(getattr(importlib.import_module("ml_dtypes"), theirs))
        )
    except ImportError:
        return np.dtype(f"V{size}", metadata={"kdsl": name})


def dtype_of(spec: Spec, classes: tuple[type, ...] = ()) -> DType:
    """A record's dtype remembers its class, so that kernels find its methods."""
    if isinstance(spec, str):
        return extra_dtype(spec) if spec in EXTRA else np.dtype(spec)
    if spec[0] == "array":
        raise ArgumentError(f"{Type(spec)} cannot be an array's element")
    members = [dtype_of(member, classes) for member in spec[1]]
    if spec[0] == "tuple" and len(set(spec[1])) == 1:
        return np.dtype((members[0].base, (len(members), *members[0].shape)))
    names = spec[3] if spec[0] == "record" else [f"f{i}" for i in range(len(members))]
    fields = list(zip(names, members, strict=True))
    return np.dtype(fields, align=True, metadata={"kdsl": spec, "classes": classes})


@functools.lru_cache(256)
def scalar_type(dtype: DType) -> Type | None:
    names = {theirs: ours for ours, (theirs, _) in EXTRA.items()}
    name = dtype.name if dtype.name in NUMPY_NAMES else names.get(dtype.name)
    return Type(name) if name else None


def from_dtype(dtype: DType) -> Type | None:
    """None if kernels have no such type. Byte order and padding play no part."""
    if dtype.metadata and "kdsl" in dtype.metadata:
        return Type(dtype.metadata["kdsl"], dtype.metadata.get("classes", ()))
    if dtype.subdtype:
        base = from_dtype(dtype.base)
        return base and Type(repeat(base.spec, dtype.shape), base.classes)
    if dtype.names is None:
        return scalar_type(dtype)
    return aggregate(
        [from_dtype(dtype[name]) for name in dtype.names], "Record", dtype.names
    )


def aggregate(members: list[Type | None], *naming: Any) -> Type | None:
    """A tuple, or with a name and the fields' names a record."""
    known = [member for member in members if member]
    if len(known) < len(members):
        return None
    specs = tuple(member.spec for member in known)
    classes = tuple(dict.fromkeys(each for member in known for each in member.classes))
    return Type(("record" if naming else "tuple", specs, *naming), classes)


def is_record_class(value: Any) -> bool:
    return (
        isinstance(value, type)
        and issubclass(value, tuple)
        and hasattr(value, "_fields")
    )


def from_record_class(record: Any) -> Type | None:
    """None unless every field's annotation is a type."""
    declared = next(vars(base) for base in record.__mro__ if "_fields" in vars(base))
    annotations = getattr(
        declared.get("__new__"), "__func__", declared.get("__new__")
    ).__annotations__
    scope = vars(sys.modules.get(record.__module__, typing))

    def field(name: str) -> Type | None:
        written = annotations.get(name)
        if isinstance(written, typing.ForwardRef):
            written = written.__forward_arg__
        return (
            None
            if written is None
            else as_type(eval(written, scope) if isinstance(written, str) else written)
        )

    made = aggregate(
        [field(name) for name in record._fields], record.__name__, record._fields
    )
    return made and Type(made.spec, (*made.classes, record))


def from_enum(kind: type[enum.Enum]) -> Type:
    if issubclass(kind, int):
        return Type("int64")
    return Type(("record", ("int64",), kind.__name__, (enum_field(kind),)), (kind,))


def enum_field(kind: type[enum.Enum]) -> str:
    fits = all(
        type(each.value) is int and -(2**63) <= each.value < 2**63 for each in kind
    )
    return "value" if fits else "position"


def from_numba(theirs: Any) -> Type | None:
    """Numba need not be installed, so this goes by attributes."""
    if hasattr(theirs, "layout"):
        element = as_type(theirs.dtype)
        layout = "C" if theirs.ndim <= 1 and theirs.layout == "F" else theirs.layout
        return element and Type(("array", element.spec, theirs.ndim, layout))
    if hasattr(theirs, "members"):
        return from_dtype(theirs.dtype)
    if hasattr(theirs, "types"):
        return aggregate([as_type(each) for each in theirs.types])
    name = str(theirs)
    return Type(name) if name in NUMPY_NAMES else Type(NONE) if name == "none" else None


def is_from(value: Any, package: str) -> bool:
    return type(value).__module__.partition(".")[0] == package


def as_type(value: Any) -> Type | None:
    """What `value` means as a type, if anything."""
    if isinstance(value, Type):
        return value
    if isinstance(value, np.dtype):
        return from_dtype(value)
    if origin := typing.get_origin(value):
        arguments = typing.get_args(value)
        if origin is tuple:
            return aggregate([as_type(each) for each in arguments])
        # `Point[:]`, for a record class.
        element = as_type(origin) if is_record_class(origin) else None
        return element and element[arguments]
    if is_record_class(value):
        return from_record_class(value)
    if isinstance(value, type):
        if issubclass(value, enum.Enum):
            return from_enum(value)
        if (
            issubclass(value, np.generic)
            and value.__module__ != "builtins"
            and value not in ABSTRACT
        ):
            return from_dtype(np.dtype(value))
        return Type(PYTHON[value]) if value in PYTHON else None
    if is_from(value, "numba") and hasattr(value, "is_internal"):
        return from_numba(value)
    return None


ABSTRACT = (
    np.generic,
    np.number,
    np.integer,
    np.signedinteger,
    np.unsignedinteger,
    np.inexact,
    np.floating,
    np.complexfloating,
    np.flexible,
    np.character,
)


def dtype(description: Any) -> DType:
    """NumPy's dtype for a type of kdsl's or Numba's, a record class, or any dtype."""
    if isinstance(description, str) and description in EXTRA:
        return extra_dtype(description)
    if not isinstance(description, np.dtype) and (known := as_type(description)):
        return known.dtype
    return typing.cast(DType, np.dtype(description))


def stored(given: DType) -> tuple[Spec, DType]:
    """How a device holds such elements: in C's layout, or else as opaque bytes."""
    known = from_dtype(given)
    if known and isinstance(known.spec, str):
        return known.spec, given if given.isnative else given.newbyteorder()
    if known:
        return known.spec, given if list(layout_of(given)) == list(
            layout_of(known.dtype)
        ) else known.dtype
    if given.hasobject or not given.itemsize:
        raise ArgumentError(f"a device cannot hold elements of the dtype {given}")
    return repeat("uint8", (given.itemsize,)), given


def layout_of(element: DType, start: int = 0) -> Iterator[tuple[int, int, bool]]:
    """Where each part starts, its size, and whether it is in the host's byte order."""
    yield start, element.itemsize, element.base.isnative
    for field, offset, *_ in (element.base.fields or {}).values():
        yield from layout_of(field, start + offset)
