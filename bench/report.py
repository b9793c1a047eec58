"""Print a run's figures as Markdown tables, and draw its charts."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import chart
import results
from figures import NAMES, Figures, cpu, wall
from results import ARROW_UDF, DUCKDB, NATIVE, PYSPARK, Results, Sample

MISSING = "–"


def duration(seconds: float) -> str:
    scale, unit = (1.0, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{chart.digits(seconds * scale)} {unit}"


def times(sample: Sample | None) -> str:
    return f"{duration(wall(sample))} ({duration(cpu(sample))})" if sample else MISSING


def ratio(over: Sample | None, under: Sample | None) -> str:
    return f"{chart.digits(wall(over) / wall(under))}×" if over and under else MISSING


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1), *lines[1:]])


def against_pyspark(f: Figures) -> Iterator[str]:
    by_cpu = f.mean_speedups(cpu)
    summary = []
    for guest, mean in f.mean_speedups().items():
        found = f.speedups(guest)
        figures = (mean, min(found), max(found), by_cpu[guest])
        summary.append([NAMES[guest], str(len(found)), *(f"{chart.digits(x)}×" for x in figures)])
    if summary:
        header = ["Speed over PySpark's", "Cases", "Geometric mean", "Least", "Most", "Geometric mean by CPU time"]
        yield table(header, summary)

    def cell(case: str, side: str) -> str:
        peer, sample = f.get(case, PYSPARK), f.get(case, side)
        return times(sample) + (f" **{ratio(peer, sample)}**" if peer and side != PYSPARK else "")

    rows = [[case, f"{count:,}", *(cell(case, side) for side in f.sides)] for case, count in f.rows.items()]
    yield table(["Case", "Rows", *(NAMES[side] for side in f.sides)], rows)


def against_duckdb(f: Figures) -> Iterator[str]:
    rows: list[list[str]] = []
    ratios: dict[str, list[float]] = {guest: [] for guest in f.guests}
    for case in f.rows:
        peer = f.get(case, DUCKDB)
        rows.append([case, times(peer)])
        for guest in f.guests:
            ours = f.get(case, guest)
            assert ours
            rows[-1].append(f"{times(ours)} **{ratio(ours, peer)}**, {ours['peak_megabytes']:.0f} MB")
            if regrouped := f.get(case, guest, "regrouped"):
                rows[-1][-1] += f", {ratio(ours, regrouped)} the other form's time"
            ratios[guest] += [wall(ours) / wall(peer)] if peer else []
    means = [f"**{chart.digits(geometric_mean(found))}×**" if found else MISSING for found in ratios.values()]
    yield table(
        ["Time over DuckDB's", "DuckDB", *(NAMES[g] for g in f.guests)], [*rows, ["Geometric mean", "", *means]]
    )


def one_batch(f: Figures) -> Iterator[str]:
    for case, count in f.rows.items():
        header = [f"{case}, {count:,} rows", "One call", "Time over native Go's"]
        rows = [[NAMES[s], times(f.get(case, s)), ratio(f.get(case, s), f.get(case, NATIVE))] for s in f.sides]
        if peer := f.get(case, ARROW_UDF):
            header.append("Speed over arrow-udf's")
            rows = [[*row, ratio(peer, f.get(case, side))] for row, side in zip(rows, f.sides)]
        yield table(header, rows)


def groups(f: Figures) -> Iterator[str]:
    for case, count in f.rows.items():
        rows = []
        for guest in f.guests:
            one, many = f.get(case, guest, "one_group"), f.get(case, guest, "groups_of_one")
            assert one and many
            more_wall, more_cpu = ((clock(many) - clock(one)) / count * 1e9 for clock in (wall, cpu))
            rows.append([NAMES[guest], times(one), times(many), f"{more_wall:.1f} ns ({more_cpu:.1f} ns)"])
        yield table([f"{case}, {count:,} rows", "One group", "Groups of one", "More for each group"], rows)


def workers(f: Figures) -> Iterator[str]:
    for case, count in f.rows.items():
        pairs = {guest: (f.get(case, guest, "one_worker"), f.get(case, guest, "two_workers")) for guest in f.guests}
        rows = [[NAMES[guest], times(one), times(two), ratio(one, two)] for guest, (one, two) in pairs.items()]
        yield table([f"{case}, {count:,} rows", "One worker", "Two workers", "Speed-up"], rows)


def startup(f: Figures) -> Iterator[str]:
    variants = {
        "uncached": "Process that compiles",
        "cached": "Process, cached module",
        "cached_folder": "Process, cached folder",
        "new_instance": "Run on a new instance",
    }
    for case, count in f.rows.items():
        rows = [[NAMES[guest], *(times(f.get(case, guest, variant)) for variant in variants)] for guest in f.guests]
        yield table([f"{case}, {count:,} rows", *variants.values()], rows)


SECTIONS = {
    "datasets": ("Files, beside DuckDB", against_duckdb),
    "mergeable": ("Mergeable aggregates, beside DuckDB", against_duckdb),
    "rows": ("Row by row", against_pyspark),
    "vector": ("Vectorised", against_pyspark),
    "scalars": ("Scalars in Python", against_pyspark),
    "call": ("One small call", one_batch),
    "native": ("Against native code", one_batch),
    "groups": ("Tiny groups", groups),
    "workers": ("Two workers", workers),
    "startup": ("Compiling and starting", startup),
}


def markdown(found: Results) -> str:
    parts = ["\n".join(f"- {name}: {value}" for name, value in found["setting"].items())]
    parts.append("Each time is the best sample's wall time, with its CPU time in brackets.")
    for suite, (title, tables) in SECTIONS.items():
        if (figures := Figures(found, suite)).rows:
            parts += [f"### {title}", *tables(figures)]
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, default=results.LATEST, help="what run.py wrote")
    parser.add_argument("--charts", type=Path, metavar="FOLDER", help="write the charts there, as SVG")
    args = parser.parse_args()
    found = results.load(args.results)
    print(markdown(found))
    for peer, panels in {PYSPARK: chart.beside_pyspark(found), DUCKDB: chart.beside_duckdb(found)}.items():
        if args.charts and panels:
            (args.charts / f"{peer}.svg").write_text(chart.svg(panels))


if __name__ == "__main__":
    main()
