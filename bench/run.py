"""Time wasmudf against its peers, check every output, and write the figures as JSON."""

import argparse
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path

# Spark gives each worker this setting, and NumPy reads it on import. Without it, np.dot starts threads.
os.environ["OMP_NUM_THREADS"] = "1"

import build
import report
import results
from cases import Case, Entry
from results import ARROW_UDF, DUCKDB, GUESTS, NATIVE, NATIVE_PYTHON, PYSPARK, PYTHON_GUESTS, Record, Results
from sides import Host
from suites import SUITES

PEERS = (PYSPARK, ARROW_UDF, DUCKDB)
SIDES = (*GUESTS, *PYTHON_GUESTS, NATIVE, NATIVE_PYTHON, *PEERS)
MEMORY_FOLDER = Path("/dev/shm")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    add("-k", "--case", default="", metavar="REGEX", help="only the cases that match, as in 'wide_cols/count$'")
    add("-s", "--side", default="", metavar="REGEX", help=f"only the sides that match: {', '.join(SIDES)}")
    add("-n", "--repeat", type=int, default=5, metavar="N", help="samples of each side (default: 5)")
    add("--slow-repeat", type=int, default=2, metavar="N", help="the most of those that take seconds (default: 2)")
    add("--no-peers", action="store_true", help="leave out PySpark, arrow-udf and DuckDB")
    add("--peers-from", type=Path, metavar="FILE", help="take their figures from an earlier run, for rough ratios")
    add("--one-core", action="store_true", help="hold both sides to one core (Linux)")
    add("--profile", action="store_true", help="then write a CPU profile of the host for each case and side")
    add("-o", "--output", type=Path, default=results.LATEST, metavar="FILE", help="default: bench/out/results.json")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}")
    if min(args.repeat, args.slow_repeat) < 1:
        parser.error("a repeat count is at least 1")
    if args.one_core and "workers" in args.suites:
        parser.error("the workers suite needs two cores")
    args.suites = args.suites or [suite for suite in SUITES if suite != "workers" or not args.one_core]
    skipped: tuple[str, ...] = PEERS if args.no_peers or args.peers_from else ()
    if not {"rows", "vector", "scalars"} & set(args.suites):
        skipped += (PYSPARK,)
    args.sides = [side for side in SIDES if re.search(args.side, side) and side not in skipped]
    return args


def describe_setting(args: argparse.Namespace) -> dict[str, str]:
    def says(*command: str) -> str:
        return subprocess.run(command, cwd=results.OUT, capture_output=True, text=True, check=False).stdout.strip()

    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    packages = [
        "pyarrow",
        "numpy",
        *([PYSPARK] if PYSPARK in args.sides else []),
        *([DUCKDB] if DUCKDB in args.sides else []),
    ]
    tools = [says("go", "env", "GOVERSION"), f"Python {platform.python_version()}"]
    tools += [f"{name} {metadata.version(name)}" for name in packages]
    if any(side.startswith("rust") for side in args.sides):
        tools.append(says("rustc", "--version").split(" (")[0])
    setting = {
        "Command": shlex.join(["python", "bench/run.py", *sys.argv[1:]]),
        "Commit": says("git", "describe", "--always", "--dirty"),
        "Machine": f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}",
        "Tools": ", ".join(tools),
    }
    if args.peers_from:
        setting["Warning"] = "The peers' figures are from an earlier run, so the ratios are rough"
    return setting


def measure(suite: str, name: str, case: Case, args: argparse.Namespace) -> list[Record]:
    """Sample the sides in turns, so that a change in the machine's speed meets them all."""
    records: list[Record] = [
        {"suite": suite, "case": name, "side": entry.side, "variant": entry.variant, "rows": case.rows, "samples": []}
        for entry in case.entries
    ]
    slow_turns = {turn * args.repeat // args.slow_repeat for turn in range(args.slow_repeat)}
    for turn in range(args.repeat):
        for entry, record in zip(case.entries, records):
            if not entry.slow or turn in slow_turns:
                try:
                    record["samples"].append(entry.sample())
                except ValueError as error:
                    sys.exit(f"{suite} {name}, {label(entry)}: {error}")
    return records


def label(entry: Entry) -> str:
    return f"{entry.side}-{entry.variant}".rstrip("-")


def profile(host: Host, suite: str, name: str, case: Case) -> None:
    for entry in case.entries:
        path = results.OUT / f"{suite}-{name.replace('/', '-')}-{label(entry)}.prof"
        path.unlink(missing_ok=True)
        if entry.side not in (*PEERS, NATIVE_PYTHON):
            host.profile = str(path)
            entry.sample()
            host.profile = ""
        if path.exists():  # a whole process has none
            print(f"go tool pprof -top {os.path.relpath(path)}", file=sys.stderr)


def main() -> None:
    args = parse_arguments()
    chosen = [(s, name, make) for s in args.suites for name, make in SUITES[s]() if re.search(args.case, name)]
    if not chosen or not args.sides:
        sys.exit("no benchmark matches")
    if args.one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # child processes inherit it
    results.OUT.mkdir(exist_ok=True)
    if ARROW_UDF in args.sides and any(suite == "call" for suite, _, _ in chosen):
        print("building arrow-udf, which takes minutes the first time", file=sys.stderr)
        build.arrow_udf()  # now, so that a failure does not end the run halfway
    earlier = results.load(args.peers_from)["records"] if args.peers_from else []
    found: Results = {"setting": describe_setting(args), "records": []}

    with ExitStack() as stack:
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="wasmudf-bench-", dir=MEMORY_FOLDER if MEMORY_FOLDER.is_dir() else None)
        )
        host = Host(Path(scratch), stack)
        for suite, name, make in chosen:
            case = make(host)
            case = case._replace(entries=[entry for entry in case.entries if entry.side in args.sides])
            records = measure(suite, name, case, args)
            times = [
                f"{label(e)} {report.duration(results.best(r)['wall_seconds'])}" for e, r in zip(case.entries, records)
            ]
            print(f"{suite} {name}: {', '.join(times)}", file=sys.stderr)
            found["records"] += [r for r in earlier if r["side"] in PEERS and (r["suite"], r["case"]) == (suite, name)]
            found["records"] += records
            results.save(args.output, found)  # after each case, so that a stopped run keeps its figures
            if args.profile:
                profile(host, suite, name, case)
    print(report.markdown(found))


if __name__ == "__main__":
    main()
