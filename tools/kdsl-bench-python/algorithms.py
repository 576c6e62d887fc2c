"""Times the library's plans against NVIDIA's libraries and PyTorch, with results
checked.

It prints the JSON of `kdsl-bench --json`, and a table on standard error.
"""

import argparse
import itertools
import json
import math
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from algorithm_cases import CASES, Case
from vendor import torch

import kdsl

ROUNDS = 7
USUAL_POWER = 28


def build(case: Case, choices: dict[str, int]) -> Any:
    builder = kdsl.PlanBuilder("cuda", choices)
    out = case.outputs if len(case.outputs) > 1 else case.outputs[0]
    case.ours(out=out, stream=builder)
    return builder.build()


def results_of(case: Case, work: Callable[[], Any]) -> list[Any]:
    """Runs on poisoned outputs, so that what neither contender writes is equal."""
    for output in case.outputs:
        output.fill_(-1)
    if case.reset:
        case.reset()
    made = work()
    return [each.clone() for each in case.outputs] if made is None else [made]


def check(case: Case, plan: Any) -> None:
    expected = results_of(case, case.expected or case.theirs)
    for ours, theirs in zip(results_of(case, plan), expected, strict=False):
        error = (ours - theirs).abs().max()
        is_exact = not (ours.is_floating_point() or ours.is_complex())
        limit = 0 if is_exact else case.tolerance * theirs.abs().max()
        assert error <= limit, "the result is wrong"


def milliseconds(case: Case, work: Callable[[], Any], repeats: int = 1) -> float:
    """The work queues up behind an idle kernel, so the host's share does not count."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    if case.reset:
        case.reset()
    torch.cuda._sleep(200_000 * (2 + repeats))
    start.record()
    for _ in range(repeats):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / repeats


def race(case: Case, contenders: list[Callable[[], Any]]) -> list[float]:
    """Each contender's fastest round. Short work runs several times in a row."""
    once = min(milliseconds(case, work) for work in contenders * 2)
    repeats = 1 if case.reset else min(math.ceil(0.25 / once), 20)
    rounds = [
        [milliseconds(case, work, repeats) for work in contenders]
        for _ in range(ROUNDS)
    ]
    return [min(times) for times in zip(*rounds, strict=True)]


def measure(name: str, power: int, variants: list[dict[str, int]]) -> dict[str, Any]:
    torch.manual_seed(0)
    case = CASES[name](1 << power)
    with ThreadPoolExecutor() as pool:
        plans = list(pool.map(partial(build, case), variants))
    for plan in plans:
        check(case, plan)
    theirs, *ours = race(case, [case.theirs, *plans])
    for choices, time in zip(variants, ours, strict=True):
        times = f"{time:9.4f} ms {case.peer:>8} {theirs:9.4f} ms {theirs / time:6.2f}"
        print(f"{name:18} 2^{power} {times} {choices or ''}", file=sys.stderr)
    return {
        "name": name,
        "family": "algorithms",
        "size": f"2^{power} {case.size}",
        "elements": 1 << power,
        "usual_size": power == USUAL_POWER,
        "ours": [{"fastest_ms": time} for time in ours],
        "peers": [{"contender": case.peer, "fastest_ms": theirs}],
    }


def variants_of(settings: list[str]) -> list[dict[str, int]]:
    """The default tuning, and then each combination of the values."""
    pairs = [setting.split("=") for setting in settings]
    lists = [
        [(name, int(each)) for each in values.split(",")] for name, values in pairs
    ]
    return [{}, *(map(dict, itertools.product(*lists)) if settings else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(CASES)}")
    parser.add_argument(
        "--sweep",
        action="store_true",
        help="each power of two from 2^10 elements, not only 2^28",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=V1,V2",
        help="other values of a tuning parameter",
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"no benchmark is named {min(unknown)}")
    benchmarks = [
        measure(name, power, variants_of(options.set))
        for name in options.names or CASES
        for power in range(10 if options.sweep else USUAL_POWER, USUAL_POWER + 1)
    ]
    device = {"device": "cuda", "name": torch.cuda.get_device_name()}
    json.dump({**device, "checked": True, "benchmarks": benchmarks}, sys.stdout)


if __name__ == "__main__":
    main()
