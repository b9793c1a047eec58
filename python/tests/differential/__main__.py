"""Checks one seed after another for some minutes."""

import argparse
import itertools
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from .check import check, describe
from .draw import draw
from .run import Runner


def main() -> int:
    parser = argparse.ArgumentParser("python -m differential", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="0 checks one seed")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="the first; random by default")
    parser.add_argument("--command", help="a build of wasmudf to run in place of the package's")
    arguments = parser.parse_args()

    folder, start = Path(tempfile.mkdtemp(prefix="wasmudf-differential-")), time.monotonic()
    outcomes: Counter[str] = Counter()
    print(f"starting at seed {arguments.seed}", flush=True)
    with Runner(folder, arguments.command) as runner:
        for seed in itertools.count(arguments.seed):
            job, files = draw(seed), folder / str(seed)
            files.mkdir()
            try:
                outcomes[check(job, runner, files)] += 1
                shutil.rmtree(files)
            except Exception:  # noqa: BLE001 - the next seeds may find other faults
                outcomes["failed"] += 1
                print(f"{traceback.format_exc(-1)}{describe(seed, job)}\nits files are in {files}\n", flush=True)
            minutes = (time.monotonic() - start) / 60
            finished = minutes >= arguments.minutes
            if finished or outcomes.total() % 200 == 0:
                counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
                print(f"{outcomes.total()} jobs in {minutes:.1f} minutes: {counts}", flush=True)
            if finished:
                break
    if not outcomes["failed"]:
        shutil.rmtree(folder)
    return 1 if outcomes["failed"] else 0


sys.exit(main())
