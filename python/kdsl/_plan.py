"""Plans: work that is worked out and compiled once, and run many times."""

from typing import Any

from . import _core, _types
from ._arguments import Arguments, arrays_in
from ._array import Array, as_shape
from ._core import Device
from ._devices import as_device
from ._placement import Placement


class Plan:
    """Call it with a value for each parameter, in order."""

    def __init__(self, raw: _core.Plan, device: Device) -> None:
        self._raw, self.device = raw, device

    @property
    def temporary_bytes(self) -> int:
        return self._raw.temporary_bytes

    def __call__(self, *given: Any, stream: Any = None) -> None:
        with Placement(
            self.device if stream is None else stream, list(arrays_in(given))
        ) as placement:
            arguments = Arguments(placement, given)
            self._raw.run(arguments.values, placement.stream)
            placement.written += [
                array for array in arguments.arrays if not array.readonly
            ]


class PlanBuilder:
    """A launch or an algorithm becomes a step of the plan if one of its arrays is this
    builder's, or if the builder stands in the place of its stream. `choices` fix tuning
    parameters, as in `{"scan.items": 15}`."""

    def __init__(
        self,
        device: Device | str | _core.PlanBuilder | None = None,
        choices: dict[str, int] | None = None,
    ) -> None:
        self._raw = (
            device
            if isinstance(device, _core.PlanBuilder)
            else _core.PlanBuilder(as_device(device), choices or {})
        )

    @property
    def device(self) -> Device:
        return self._raw.device

    def _own(self, raw: _core.Array, dtype: _types.DType) -> Array:
        array = Array(raw, dtype)
        array._builder = self
        return array

    def parameter(self, name: str, shape: Any, dtype: Any = float) -> Array:
        """Takes C-contiguous arrays. `shape` may be an `Array`, to take any that is
        laid out like it."""
        if isinstance(shape, Array):
            return self._own(self._raw.parameter_like(name, shape), shape.dtype)
        spec, element = _types.stored(_types.dtype(dtype))
        return self._own(self._raw.parameter(name, spec, as_shape(shape)), element)

    def scalar(self, name: str, dtype: Any = float) -> _core.Scalar:
        return self._raw.scalar(name, _types.stored(_types.dtype(dtype))[0])

    def temporary(self, shape: Any, dtype: Any = float) -> Array:
        """Its contents start undefined in each run."""
        spec, element = _types.stored(_types.dtype(dtype))
        return self._own(self._raw.temporary(spec, as_shape(shape)), element)

    def build(self) -> Plan:
        return Plan(self._raw.build(), self.device)
