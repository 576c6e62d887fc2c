#!/usr/bin/env python3
"""Puts the results of `kdsl-bench --json` into docs/performance.md and its chart.

A table stands between the lines `<!-- NAME -->` and `<!-- end -->`. A run on a GPU
replaces `gpu`, `sizes` and the chart, and a run on the CPU replaces `cpu`. The families
`cores` and `shapes` have tables of their own.
"""

import argparse
import html
import json
import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Row:
    """One benchmark at one size, against one peer. Times are in milliseconds."""

    name: str
    family: str
    size: str
    elements: int
    is_usual: bool
    ours: float
    peer: str
    theirs: float
    flops: float

    @property
    def speed(self) -> float:
        return self.theirs / self.ours

    @property
    def is_slower(self) -> bool:
        """Goes by the figure that is shown, so 1.00 is level with the peer."""
        return round(self.speed, 2) < 1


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


def chart(device: str, rows: Sequence[Row]) -> str:
    """Bars that start from the peer's speed, on a logarithmic scale."""
    left, right, top, pitch = 230, 690, 56, 22
    bottom = top + pitch * len(rows)
    powers = [math.log2(row.speed) for row in rows]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))

    def place(speed: float) -> int:
        return round(left + (right - left) * (math.log2(speed) - low) / (high - low))

    def text(x: int, y: int, words: str, anchor: str = "start") -> str:
        return (
            f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'
        )

    def box(x: int, y: int, width: int, height: int, colour: str) -> str:
        extent = f'width="{width}" height="{height}"'
        return f'<rect x="{x}" y="{y}" {extent} fill="{colour}"/>'

    parts = [
        box(0, 0, right + 70, bottom + 30, "white"),
        text(12, 22, f"Our speed against the peer's, on {device}"),
        text(12, 40, "The black line is level with the peer. An orange bar is slower."),
    ]
    for speed in (2.0**power for power in range(low, high + 1)):
        parts.append(box(place(speed), top, 1, bottom - top, "#ddd"))
        parts.append(text(place(speed), bottom + 18, f"{speed:g}x", "middle"))
    for y, row in zip(range(top, bottom, pitch), rows, strict=True):
        width = max(abs(place(row.speed) - place(1)), 2)
        start = place(1) - width if row.is_slower else place(1)
        colour = "#e08214" if row.is_slower else "#3b7dc4"
        parts.append(text(12, y + 15, row.name))
        parts.append(text(left - 12, y + 15, row.peer, "end"))
        parts.append(box(start, y + 4, width, 14, colour))
        parts.append(text(right + 56, y + 15, f"{row.speed:.2f}x", "end"))
    parts.append(box(place(1), top, 1, bottom - top, "black"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 70}" '
        f'height="{bottom + 30}" font-family="sans-serif" font-size="13">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def with_table(page: str, name: str, table: str) -> str:
    found = re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
    if not found:
        raise ValueError(f"performance.md has no place for the table '{name}'")
    return f"{page[: found.start(1)]}\n{table}\n{page[found.end(1) :]}"


def update(docs: Path, run: Any) -> None:
    rows = list(rows_of(run))
    usual = [row for row in rows if row.is_usual]
    others = [row for row in rows if not row.is_usual]
    if not usual:
        raise ValueError("no benchmark ran against a peer at its usual size")
    page = (docs / "performance.md").read_text("utf-8")
    if run["device"] == "cpu":
        page = with_table(page, "cpu", times_table(usual))
        usual = []
    for family in ("cores", "shapes"):
        if own := [row for row in usual if row.family == family]:
            page = with_table(page, family, rates_table(own))
        usual = [row for row in usual if row.family != family]
    if usual:
        page = with_table(page, "gpu", times_table(usual))
        if others:
            page = with_table(page, "sizes", sizes_table(others))
        (docs / "performance.svg").write_text(chart(run["name"], usual), "utf-8")
    (docs / "performance.md").write_text(page, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what kdsl-bench --json printed")
    parser.add_argument(
        "--docs", type=Path, default=Path(__file__).resolve().parents[1] / "docs"
    )
    arguments = parser.parse_args()
    try:
        update(arguments.docs, json.loads(arguments.results.read_bytes()))
    except (KeyError, TypeError):
        sys.exit(f"{arguments.results}: error: kdsl-bench did not write this")
    except (OSError, ValueError) as error:
        sys.exit(f"{arguments.results}: error: {error}")


if __name__ == "__main__":
    main()
