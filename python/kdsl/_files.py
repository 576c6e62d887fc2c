"""Kernels from .kdsl files and bundles, and the library's modules."""

import os
import sys
import types
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._arguments import Arguments
from ._capture import Capture, describe
from ._errors import CompileError, FileError
from ._kernel import Launchable
from ._nodes import Name, Node

BUNDLE_MAGIC = b"KDSLKERN"


class LoadedKernel(Launchable):
    """A kernel of a .kdsl file or of a bundle."""

    def __init__(self, kernel: _core.Kernel, recipe: tuple[Any, ...]) -> None:
        self._kernel, self._recipe = kernel, recipe
        self._ready = (kernel, ())
        self.__name__ = kernel.name

    def _version(self, arguments: Arguments | None = None) -> _core.Kernel:
        return self._kernel

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe

    def __repr__(self) -> str:
        return f"<kdsl.kernel {self.__name__}>"


def from_bundle(data: bytes) -> LoadedKernel:
    return LoadedKernel(_core.Kernel.from_bundle(data), (from_bundle, (data,)))


class Deferred(Name):
    """A global of a .kdsl file. To call it stands for a call at compile time."""

    def __call__(self, *arguments: Any, **keywords: Any) -> "Deferred":
        capture = Capture()
        named = {name: capture.value(value) for name, value in keywords.items()}
        return Deferred(
            f"{self._path}(...)",
            self._kdsl_node(*map(capture.value, arguments), **named),
        )


class Module:
    """A .kdsl file. Its attributes are its kernels, and its other globals for device
    code."""

    def __init__(
        self,
        path: str,
        include: list[str],
        definitions: list[tuple[str, str]],
        bounds_checks: bool | None,
    ) -> None:
        self._made_of = (path, include, definitions, bounds_checks)
        self._raw = _core.Module.from_file(*self._made_of)
        # The file may have changed since another load of it.
        self._load = uuid.uuid4().hex
        self.kernels = {
            name: LoadedKernel(self._raw.kernel(name), (getattr, (self, name)))
            for name in self._raw.kernel_names()
        }

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self.kernels:
            return self.kernels[name]
        try:
            self._raw.parse_signature(f"bool if {name} is None else bool")
        except CompileError:
            kernels = ", ".join(self.kernels) or "none"
            raise AttributeError(
                f"{self._made_of[0]} has no '{name}'; its kernels are {kernels}"
            ) from None
        if self._made_of[1] or self._made_of[2]:
            raise AttributeError(
                "only kernels can be taken from a file that was loaded with include "
                "or definitions"
            )
        return Deferred(name, Node("imported", self._made_of[0], name, self._load))

    def instantiate(self, factory: str, *arguments: Any) -> LoadedKernel:
        """Calls a factory of the file that returns a kernel."""
        kernel = self._raw.instantiate(factory, [describe(each) for each in arguments])
        return LoadedKernel(kernel, (Module.instantiate, (self, factory, *arguments)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, self._made_of


def load(
    path: str | os.PathLike[str],
    *,
    include: Iterable[str | os.PathLike[str]] = (),
    definitions: Mapping[str, Any] | None = None,
    bounds_checks: bool | None = None,
) -> Any:
    """Gives a `Module` for a .kdsl file, and the kernel of a bundle.

    `definitions` replace the file's constants, by numbers or by source text.
    """
    file = Path(path).absolute()
    try:
        with file.open("rb") as opened:
            if opened.read(len(BUNDLE_MAGIC)) == BUNDLE_MAGIC:
                return from_bundle(BUNDLE_MAGIC + opened.read())
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    folders = [str(Path(each).absolute()) for each in include]
    return Module(
        str(file),
        folders,
        [(name, str(value)) for name, value in (definitions or {}).items()],
        bounds_checks,
    )


def library_module(name: str) -> Any:
    """One of the library's .kdsl files, as a module that Python can import."""

    def find(member: str) -> Deferred:
        if member.startswith("_"):
            raise AttributeError(member)
        return Deferred(f"kdsl.{name}.{member}", Node("library", name, member))

    module = sys.modules[f"kdsl.{name}"] = types.ModuleType(f"kdsl.{name}")
    vars(module)["__getattr__"] = find
    return module
