"""The exceptions, and how an error of the C++ library becomes one."""

import builtins
import re
import types
import warnings
import weakref

from ._core import Diagnostic, ErrorKind


class Error(Exception):
    """Any failure in kdsl. It names a file and a line where it has them."""

    filename: str | None = None
    lineno: int | None = None


class CompileError(Error):
    """A kernel's source is wrong, or is not there."""


class FileError(Error, OSError):
    """A file is unreadable, damaged or unwritable."""


class ArgumentError(Error, TypeError, ValueError):
    """A value does not fit where it was passed."""


class NoDeviceError(Error, RuntimeError):
    """The device, its driver or a vendor's library is absent."""


class LaunchError(Error, ValueError):
    """The device cannot run a launch of this shape."""


class OutOfMemoryError(Error, MemoryError):
    """The device has too little memory."""


class DeviceError(Error, RuntimeError):
    """The driver failed, or a kernel faulted or was interrupted."""


class KernelAssertionError(Error, AssertionError):
    """An `assert` in a kernel failed."""


class KernelIndexError(KernelAssertionError, IndexError):
    """An index in a kernel was out of bounds."""


class CheckError(Error):
    """The checker found a race or another fault."""


class KernelWarning(UserWarning):
    """The compiler's doubt about a kernel."""


CLASSES: dict[ErrorKind, type[Error]] = {
    ErrorKind.SOURCE: CompileError,
    ErrorKind.FILE: FileError,
    ErrorKind.ARGUMENT: ArgumentError,
    ErrorKind.NO_DEVICE: NoDeviceError,
    ErrorKind.LAUNCH: LaunchError,
    ErrorKind.OUT_OF_MEMORY: OutOfMemoryError,
    ErrorKind.DEVICE: DeviceError,
    ErrorKind.ASSERTION: KernelAssertionError,
    ErrorKind.CHECK: CheckError,
    ErrorKind.INTERRUPTED: DeviceError,
}

# The exception classes that kernels have captured, by the names that they use.
raisable: weakref.WeakValueDictionary[str, type[Exception]]
raisable = weakref.WeakValueDictionary()


def users_place(diagnostic: Diagnostic) -> Diagnostic:
    """A fault inside the library is put down to the call that led there."""
    places = (diagnostic, *diagnostic.notes)
    return next(
        (
            p
            for p in places
            if p.line and not p.file.startswith(("<library>", "<argument>"))
        ),
        diagnostic,
    )


def frame_at(filename: str, line: int) -> types.TracebackType | None:
    """A traceback that shows a kernel's line, though Python never ran it."""
    code = compile("raise KeyError", filename, "exec")
    # One instruction range that has no columns, in CPython's location table.
    table = bytes([0xE8, 0]) * (len(code.co_code) // 2)
    try:
        exec(
            code.replace(co_name="<kernel>", co_firstlineno=line, co_linetable=table),
            {},
        )
    except KeyError as error:
        return error.__traceback__ and error.__traceback__.tb_next
    return None


def locate(error: Exception, filename: str, line: int) -> Exception:
    if isinstance(error, Error):
        error.filename, error.lineno = filename, line
    return error.with_traceback(frame_at(filename, line))


def class_of_failure(failure: Diagnostic) -> type[Exception]:
    """The class that a `raise` named, or else that of a failed check."""
    named = re.match(r"[^:]*: ([\w.]+)(:|$)", failure.message)
    if named and re.search(r"\braise\b", failure.source_line):
        name = named[1].rpartition(".")[2]
        found = raisable.get(name) or getattr(builtins, name, None)
        if isinstance(found, type) and issubclass(found, Exception):
            return found
    if re.match(r"[^:]*: out of bounds: ", failure.message):
        return KernelIndexError
    return KernelAssertionError


def translate(kind: ErrorKind, text: str, diagnostics: list[Diagnostic]) -> Exception:
    chosen: type[Exception] = CLASSES[kind]
    if not diagnostics:
        return chosen(text)
    if kind == ErrorKind.ASSERTION:
        chosen = class_of_failure(diagnostics[0])
    # A class of the user's may want other arguments.
    error = chosen.__new__(chosen)
    error.args = (text.rstrip(),)
    errors = (d for d in diagnostics if ": error: " in str(d).partition("\n")[0])
    place = users_place(next(errors, diagnostics[0]))
    return locate(error, place.file, place.line) if place.line else error


def warn(diagnostic: Diagnostic) -> None:
    place = users_place(diagnostic)
    warnings.warn_explicit(diagnostic.message, KernelWarning, place.file, place.line)
