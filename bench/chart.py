"""Draws each guest's speed over PySpark's as bars, with a scale for each suite."""

import sys

from figures import NAMES, Figures
from results import PYSPARK, Results

PANELS = {"rows": "Row by row", "vector": "Vectorised"}
WIDTH, LEFT, LONGEST, LINE = 640, 140, 430, 24


def digits(value: float) -> str:
    """Three significant digits, or all of a whole number's, and never an exponent."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def svg(results: Results) -> str:
    shapes, y = [], 4
    for suite, title in PANELS.items():
        figures = Figures(results, suite)
        means = figures.mean_speedups()
        if not means:
            continue
        y += LINE
        heading = f"{title}: speed over PySpark's worker, geometric mean of {len(figures.rows)} cases"
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{heading}</text>')
        bars = {PYSPARK: 1.0, **means}
        for side, speed in bars.items():
            y += LINE
            length = max(1.0, LONGEST * speed / max(bars.values()))
            colour = "#8c959f" if side == PYSPARK else "#0969da"
            shapes += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{NAMES[side]}</text>',
                f'<rect x="{LEFT}" y="{y - 13}" width="{length:.1f}" height="17" fill="{colour}"/>',
                f'<text x="{LEFT + length + 6:.1f}" y="{y}">{digits(speed)}×</text>',
            ]
        y += LINE // 2
    if not shapes:
        sys.exit("the chart needs figures for PySpark and a guest")
    size = f'width="{WIDTH}" height="{y + 4}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
