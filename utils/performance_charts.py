"""The charts of docs/performance.md, as SVG."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass

BLUE, ORANGE = "#3b7dc4", "#e08214"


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


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def box(x: int, y: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'


def picture(width: int, height: int, parts: Sequence[str]) -> str:
    style = f'width="{width}" height="{height}" font-family="sans-serif" font-size="13"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {style}>\n'
        + "\n".join([box(0, 0, width, height, "white"), *parts])
        + "\n</svg>\n"
    )


def speed_chart(device: str, rows: Sequence[Row]) -> str:
    """Bars that start from the peer's speed, on a logarithmic scale."""
    left, right, top, pitch = 250, 710, 56, 22
    bottom = top + pitch * len(rows)
    powers = [math.log2(row.speed) for row in rows]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))

    def place(speed: float) -> int:
        return round(left + (right - left) * (math.log2(speed) - low) / (high - low))

    parts = [
        text(12, 22, f"Our speed against the peer's, on {device}"),
        text(12, 40, "The black line is level with the peer. An orange bar is slower."),
    ]
    for speed in (2.0**power for power in range(low, high + 1)):
        parts.append(box(place(speed), top, 1, bottom - top, "#ddd"))
        parts.append(text(place(speed), bottom + 18, f"{speed:g}x", "middle"))
    for y, row in zip(range(top, bottom, pitch), rows, strict=True):
        width = max(abs(place(row.speed) - place(1)), 2)
        start = place(1) - width if row.is_slower else place(1)
        colour = ORANGE if row.is_slower else BLUE
        parts.append(text(12, y + 15, row.name))
        parts.append(text(left - 12, y + 15, row.peer, "end"))
        parts.append(box(start, y + 4, width, 14, colour))
        parts.append(text(right + 56, y + 15, f"{row.speed:.2f}x", "end"))
    parts.append(box(place(1), top, 1, bottom - top, "black"))
    return picture(right + 70, bottom + 30, parts)


def sweep_panel(left: int, top: int, rows: Sequence[Row]) -> list[str]:
    """Our time and the peer's over the size. Both scales are logarithmic."""
    width, height = 150, 100
    sizes = [math.log2(row.elements) for row in rows]
    times = [math.log10(1000 * time) for row in rows for time in (row.ours, row.theirs)]
    low, high = math.floor(min(times)), math.floor(max(times)) + 1

    def x(size: float) -> int:
        return left + round(width * (size - sizes[0]) / (sizes[-1] - sizes[0]))

    def y(power: float) -> int:
        return top + round(height * (high - power) / (high - low))

    def line(colour: str, milliseconds: Sequence[float]) -> str:
        heights = [y(math.log10(1000 * time)) for time in milliseconds]
        points = " ".join(f"{x(s)},{h}" for s, h in zip(sizes, heights, strict=True))
        style = f'fill="none" stroke="{colour}" stroke-width="2"'
        return f'<polyline points="{points}" {style}/>'

    parts = [text(left + width, top - 10, f"{rows[0].name}, {rows[0].peer}", "end")]
    for power in range(low, high + 1):
        label = f"{10 ** (power % 3)} {['µs', 'ms', 's'][max(power, 0) // 3]}"
        parts.append(box(left, y(power), width, 1, "#ddd"))
        parts.append(text(left - 5, y(power) + 4, label if power >= 0 else "", "end"))
    for size, anchor in (sizes[0], "start"), (sizes[-1], "end"):
        parts.append(text(x(size), top + height + 16, f"2^{size:.0f}", anchor))
    parts.append(line(ORANGE, [row.theirs for row in rows]))
    parts.append(line(BLUE, [row.ours for row in rows]))
    return parts


def sweep_chart(device: str, sweeps: Sequence[Sequence[Row]]) -> str:
    """A panel for each benchmark, whose rows are in order of size."""
    across, width, height = 4, 220, 160
    parts = [
        text(
            12,
            22,
            f"Time over elements, on {device}: kdsl in blue, and the peer in orange",
        )
    ]
    for index, rows in enumerate(sweeps):
        down, right = divmod(index, across)
        parts += sweep_panel(60 + right * width, 66 + down * height, rows)
    return picture(across * width, 40 + math.ceil(len(sweeps) / across) * height, parts)
