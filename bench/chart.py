"""Draws the comparisons with PySpark and DuckDB as bars."""

from typing import NamedTuple

from figures import NAMES, Figures, wall
from results import DUCKDB, PYSPARK, Results

WIDTH, LEFT, LONGEST, LINE = 640, 140, 430, 20


class Panel(NamedTuple):
    heading: str
    bars: dict[str, float]  # by side
    longest: float  # the value that fills the width


def digits(value: float) -> str:
    """Three significant digits, or all of a whole number's, and never an exponent."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def beside_pyspark(results: Results) -> list[Panel]:
    """Each suite has its own scale."""
    panels = []
    for suite, title in {"rows": "Row by row", "vector": "Vectorised", "scalars": "Python scalars"}.items():
        figures = Figures(results, suite)
        if means := figures.mean_speedups():
            heading = f"{title}, mean of {len(figures.rows)} cases: speed (longer is faster)"
            panels.append(Panel(heading, {PYSPARK: 1.0, **means}, max(1.0, *means.values())))
    return panels


def beside_duckdb(results: Results) -> list[Panel]:
    """All jobs have one scale."""
    jobs = {}
    for suite, form in {"datasets": "", "mergeable": ", mergeable"}.items():
        figures = Figures(results, suite)
        for case in figures.rows:
            samples = {side: sample for side in figures.sides if (sample := figures.get(case, side))}
            if peer := samples.pop(DUCKDB, None):
                times = {side: wall(sample) / wall(peer) for side, sample in samples.items()}
                jobs[case.replace("_", " ") + form] = {DUCKDB: 1.0, **times}
    longest = max((time for bars in jobs.values() for time in bars.values()), default=1.0)
    return [Panel(f"{job}: time (shorter is faster)", bars, longest) for job, bars in jobs.items()]


def svg(panels: list[Panel]) -> str:
    shapes, y = [], 4
    for panel in panels:
        y += LINE
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{panel.heading}</text>')
        for side, value in panel.bars.items():
            y += LINE
            length = max(1.0, LONGEST * value / panel.longest)
            colour = "#8c959f" if side in (PYSPARK, DUCKDB) else "#0969da"
            shapes += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{NAMES[side]}</text>',
                f'<rect x="{LEFT}" y="{y - 12}" width="{length:.1f}" height="15" fill="{colour}"/>',
                f'<text x="{LEFT + length + 6:.1f}" y="{y}">{digits(value)}×</text>',
            ]
        y += LINE // 2
    size = f'width="{WIDTH}" height="{y + 4}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
