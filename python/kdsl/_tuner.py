"""The autotuner."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _core
from ._arguments import Arguments, Shape, arrays_in
from ._core import Device, TuningResult
from ._devices import as_device
from ._placement import Placement
from ._plan import PlanBuilder

# For each constant, the values to try. The first is used without tuning.
Tunables = Mapping[str, Sequence[int]]


def tune(
    configure: Callable[..., tuple[Any, ...]],
    tunables: Tunables,
    *given: Any,
    name: str,
    types: str = "",
    size: int = 1,
    budget: int = 100,
    store: bool = True,
    tolerance: float | None = None,
) -> TuningResult:
    """Finds the fastest launch for the arguments `given`, which end as they began.

    `configure` takes the constants as keywords, and gives `(kernel, grid, block)`, and
    perhaps the bytes of shared memory. An exception in it rejects a candidate. The
    result is stored under `name`, `types` and the class of `size`.
    """
    with Placement(None, list(arrays_in(given))) as placement:
        arguments = Arguments(placement, given)

        def launch_for(
            choices: dict[str, int],
        ) -> tuple[_core.Kernel, _core.LaunchConfig]:
            kernel, grid, block, *shared = configure(**choices)
            return kernel._version(arguments), Shape.parse(
                (grid, block, None, *shared)
            ).on(placement.stream)

        placement.stream.wait()
        subject = _core.TuningSubject(name, types, size)
        return _core.tune_kernel(
            placement.device,
            subject,
            list(tunables.items()),
            launch_for,
            arguments.values,
            budget,
            store,
            tolerance,
        )


def tuned(
    tunables: Tunables,
    *,
    name: str,
    types: str = "",
    size: int = 1,
    device: Device | str | None = None,
) -> dict[str, int]:
    """What `tune` has stored, or else the first value of each."""
    return _core.tuned_choices(
        as_device(device),
        _core.TuningSubject(name, types, size),
        list(tunables.items()),
    )


def tune_plan(
    add_steps: Callable[..., Any],
    *given: Any,
    budget: int = 100,
    store: bool = True,
    tolerance: float | None = None,
) -> TuningResult:
    """Tunes the algorithms that `add_steps(builder, *arrays)` calls with
    `stream=builder`.

    `given` are all the arrays that they use, which end as they began.
    """
    with Placement(None, given) as placement:
        arrays = [placement.read(each) for each in given]
        placement.stream.wait()
        return _core.tune_plan(
            placement.device,
            [array for array in arrays if not array.readonly],
            lambda raw: add_steps(PlanBuilder(raw), *arrays),
            budget,
            store,
            tolerance,
        )
