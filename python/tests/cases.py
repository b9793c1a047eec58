"""The conformance cases, with their flags as keyword options."""

import json
import runpy
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

FOLDER = Path(__file__).resolve().parents[2] / "guests/conformance"
NAMES = sorted(path.parent.name for path in FOLDER.glob("cases/*/case.json"))
_runner = runpy.run_path(str(FOLDER / "run.py"))


class Step(NamedTuple):
    data: pa.Table
    calls: list
    options: dict
    expected: pa.Table | None
    ordered: bool
    status: int
    texts: list


def read(path):
    return pa.ipc.open_stream(path.read_bytes()).read_all()


def steps(name):
    case = FOLDER / "cases" / name
    for step in json.loads((case / "case.json").read_text())["steps"]:
        data, *rest = step["args"]
        calls, options = [], {}
        while rest:
            flag, given, value = rest.pop(0).lstrip("-").partition("=")
            option = flag.replace("-", "_")
            if option in ("sorted", "drain"):
                options[option] = True
                continue
            value = value if given else rest.pop(0)
            if option == "f":
                calls.append(value)
            elif option in ("group_by", "order_by", "keep"):
                options[option] = value.split(",") if value else []
            else:
                options[option] = read(case / value) if value.endswith(".arrows") else value
        expected = read(case / step["expected"]) if "expected" in step else None
        yield Step(
            read(case / data),
            calls,
            options,
            expected,
            step.get("ordered"),
            step.get("exit", 0),
            step.get("stderr", []),
        )


def compare(got, want, ordered, folder):
    for name, table in {"got": got, "want": want}.items():
        with pa.ipc.new_stream(folder / name, table.schema) as writer:
            writer.write_table(table)
    _runner["compare"](folder / "got", folder / "want", ordered)
