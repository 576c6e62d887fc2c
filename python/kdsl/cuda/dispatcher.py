"""`cuda.jit`."""

import functools
from typing import Any

import numpy as np

from .._kernel import decorate
from .._numba import Dispatcher, check_options
from .args import ArgHint, In


class CUDADispatcher(Dispatcher):
    _spelling, _decorator = "cuda", "kdsl.cuda.jit"

    @functools.cached_property
    def extensions(self) -> list[Any]:
        """Objects whose `prepare_args(ty, val, stream=, retr=)` may replace each
        argument."""
        return []

    def _version(self, arguments: Any = None) -> Any:
        kernel = super()._version(arguments)
        if self.extensions:
            self._ready = None
        return kernel

    def _launch(self, config: Any, given: tuple[Any, ...]) -> None:
        """A kernel may change a record, so that goes as an array with no axes."""
        records: list[tuple[np.void, Any]] = []
        stream, later = (*config, 0)[2], []  # type: ignore[var-annotated]

        def unwrap(value: Any) -> Any:
            for extension in reversed(self.extensions):
                _, value = extension.prepare_args(
                    None, value, stream=stream, retr=later
                )
            plain = value.value if isinstance(value, ArgHint) else value
            if not isinstance(plain, np.void):
                return (
                    np.array(plain)
                    if isinstance(value, In) and isinstance(plain, np.ndarray)
                    else plain
                )
            cell = np.array(plain, copy=True)
            if not isinstance(value, In):
                records.append((plain, cell))
            return cell

        super()._launch(config, tuple(map(unwrap, given)))
        for retrieve in later:
            retrieve()
        for record, cell in records:
            for name in cell.dtype.names if record.tobytes() != cell.tobytes() else ():
                record[name] = cell[name]


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Makes a kernel, or with `device=True` a device function."""
    extensions = options.pop("extensions", [])
    check_options(options)

    def make(function: Any, given: dict[str, Any]) -> CUDADispatcher:
        dispatcher = CUDADispatcher(function, given)
        dispatcher.extensions.extend(extensions)
        return dispatcher

    return decorate(make, func_or_sig, options | {"device": device})
