#!/usr/bin/env python3
"""Puts the results of `kdsl-bench --json` into docs/performance.md and its charts.

A table stands between the lines `<!-- NAME -->` and `<!-- end -->`. A run on a GPU
replaces `gpu`, `sizes` and the charts, and a run on the CPU replaces `cpu`. The
families `algorithms`, `cores` and `shapes` have tables of their own.
"""

import argparse
import html
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from performance_charts import Row, speed_chart, sweep_chart

# The columns of the table `sizes`.
SHOWN_SIZES = 1 << 10, 1 << 16, 1001**2, 1 << 20, 7001**2


def rows_of(run: Any) -> Iterator[Row]:
    if not run["checked"]:
        raise ValueError("the results were not checked")
    for benchmark in run["benchmarks"]:
        for timing in benchmark["ours"] + benchmark["peers"]:
            if "failure" in timing:
                raise ValueError(f"{benchmark['name']} failed: {timing['failure']}")
        for peer in benchmark["peers"]:
            yield Row(
                benchmark["name"],
                benchmark.get("family", ""),
                benchmark["size"],
                benchmark["elements"],
                benchmark["usual_size"],
                benchmark["ours"][0]["fastest_ms"],
                peer["contender"],
                peer["fastest_ms"],
                benchmark.get("flops", 0),
            )


def markdown(heading: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        texts = (html.escape(cell).replace("|", r"\|") for cell in cells)
        return "| " + " | ".join(texts) + " |\n"

    return line(heading) + "|---" * len(heading) + "|\n" + "".join(map(line, lines))


def duration(milliseconds: float) -> str:
    if milliseconds < 0.1:
        return f"{milliseconds * 1000:.2f} µs"
    return f"{milliseconds:.{3 if milliseconds < 10 else 1}f} ms"


def times_table(rows: Sequence[Row]) -> str:
    heading = ["Benchmark", "Size", "kdsl", "Peer", "Its time", "Our speed"]
    lines = [
        [
            f"`{r.name}`",
            r.size,
            duration(r.ours),
            r.peer,
            duration(r.theirs),
            f"{r.speed:.2f}",
        ]
        for r in rows
    ]
    return markdown(heading, lines)


def rates_table(rows: Sequence[Row]) -> str:
    def rate(row: Row, time: float) -> str:
        return f"{row.flops / time / 1e9:.0f}" if row.flops else duration(time)

    heading = ["Benchmark", "Size", "Our TFLOP/s", "Peer", "Its TFLOP/s", "Our speed"]
    lines = [
        [
            f"`{r.name}`",
            r.size,
            rate(r, r.ours),
            r.peer,
            rate(r, r.theirs),
            f"{r.speed:.2f}",
        ]
        for r in rows
    ]
    return markdown(heading, lines)


def sizes_table(rows: Sequence[Row]) -> str:
    def label(count: int) -> str:
        return f"2^{count.bit_length() - 1}" if count.bit_count() == 1 else f"{count:,}"

    counts = sorted({row.elements for row in rows})
    speeds: dict[str, dict[int, str]] = {}
    for row in rows:
        speeds.setdefault(row.name, {})[row.elements] = f"{row.speed:.2f}"
    return markdown(
        ["Benchmark", *map(label, counts)],
        [
            [f"`{name}`", *(cells.get(count, "") for count in counts)]
            for name, cells in speeds.items()
        ],
    )


def with_table(page: str, name: str, table: str) -> str:
    found = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
    if not found:
        raise ValueError(f"performance.md has no place for the table '{name}'")
    return f"{page[: found.start(1)]}\n{table}\n{page[found.end(1) :]}"


def sweeps_of(rows: Sequence[Row]) -> list[list[Row]]:
    """The benchmarks that ran at several powers of two."""
    sweeps: dict[str, dict[int, Row]] = {}
    for row in rows:
        if row.elements.bit_count() == 1:
            sweeps.setdefault(row.name, {})[row.elements] = row
    return [
        [each[size] for size in sorted(each)]
        for each in sweeps.values()
        if len(each) > 1
    ]


def update(docs: Path, runs: Sequence[Any]) -> None:
    rows = [row for run in runs for row in rows_of(run)]
    # A sweep may reach the usual size a second time.
    usual = list({(r.name, r.size, r.peer): r for r in rows if r.is_usual}.values())
    if not usual:
        raise ValueError("no benchmark ran against a peer at its usual size")
    device = runs[0]["name"]
    if any(run["name"] != device for run in runs):
        raise ValueError("the runs are of different devices")
    page = (docs / "performance.md").read_text("utf-8")
    if runs[0]["device"] == "cpu":
        page = with_table(page, "cpu", times_table(usual))
        usual = []
    for family in ("cores", "shapes"):
        if own := [row for row in usual if row.family == family]:
            page = with_table(page, family, rates_table(own))
        usual = [row for row in usual if row.family != family]
    for name in "gpu", "algorithms":
        if own := [
            r for r in usual if (r.family == "algorithms") == (name == "algorithms")
        ]:
            page = with_table(page, name, times_table(own))
    if usual:
        shown = [
            r for r in rows if r.elements in SHOWN_SIZES and r.family != "algorithms"
        ]
        if shown:
            page = with_table(page, "sizes", sizes_table(shown))
        (docs / "performance.svg").write_text(speed_chart(device, usual), "utf-8")
        if sweeps := sweeps_of(rows):
            (docs / "sweep.svg").write_text(sweep_chart(device, sweeps), "utf-8")
    (docs / "performance.md").write_text(page, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results", type=Path, nargs="+", help="what kdsl-bench --json printed"
    )
    parser.add_argument(
        "--docs", type=Path, default=Path(__file__).resolve().parents[1] / "docs"
    )
    arguments = parser.parse_args()
    names = ", ".join(map(str, arguments.results))
    try:
        update(
            arguments.docs,
            [json.loads(path.read_bytes()) for path in arguments.results],
        )
    except (KeyError, TypeError):
        sys.exit(f"{names}: error: kdsl-bench did not write this")
    except (OSError, ValueError) as error:
        sys.exit(f"{names}: error: {error}")


if __name__ == "__main__":
    main()
