"""Builds the programs and guests that a run needs, each once, from the checkout as it is."""

import subprocess
from functools import cache
from pathlib import Path

from results import OUT

BENCH = Path(__file__).resolve().parent
PEER = BENCH / "peers" / "arrow-udf"


@cache
def go_program(package: str) -> Path:
    program = OUT / Path(package).name
    subprocess.run(["go", "build", "-o", program, f"./{package}"], cwd=BENCH.parent, check=True)
    return program


def wasmudf() -> Path:
    return go_program("cmd/wasmudf")


def guest_folder(language: str) -> Path:
    return BENCH / "internal" / "guests" / language


@cache
def guest(language: str) -> Path:
    module = OUT / f"{language}.wasm"
    subprocess.run([wasmudf(), "build", guest_folder(language), "-o", module], check=True)
    return module


@cache
def arrow_udf() -> tuple[Path, Path]:
    """The peer's host program and its guest."""
    target, wasm = PEER / "target", "wasm32-wasip1"
    cargo = ["cargo", "build", "--quiet", "--release", "--target-dir", str(target), "--package"]
    subprocess.run([*cargo, "arrow-udf-guest", "--target", wasm], cwd=PEER, check=True)
    subprocess.run([*cargo, "arrow-udf-host"], cwd=PEER, check=True)
    return target / "release" / "arrow-udf-host", target / wasm / "release" / "arrow_udf_guest.wasm"
