"""Ways to take one sample from each side of a comparison. Each checks the output that it times."""

import json
import os
import resource
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa

import build
from expected import check
from results import Sample


class Host:
    """A scratch folder, and the timing processes, each of which compiles its guest once."""

    def __init__(self, scratch: Path, processes: ExitStack) -> None:
        self.scratch = scratch
        self.output = scratch / "output.arrows"
        self.profile = ""  # where the next job's CPU profile goes
        self._processes = processes
        self._timers: dict[tuple[str, ...], subprocess.Popen[str]] = {}

    def write(self, name: str, table: pa.Table) -> str:
        path = str(self.scratch / f"{name}.arrows")
        with pa.ipc.new_stream(path, table.schema) as writer:
            writer.write_table(table)
        return path

    def ask(self, guest: str, job: dict[str, Any]) -> Sample:
        """Run a job as bench/timer describes it."""
        language, engine = guest.split("-")
        command = (str(build.go_program("bench/timer")), engine, str(build.guest(language)))
        request = {"mode": "stream", "workers": 1, "output": str(self.output), "profile": self.profile, **job}
        return self._exchange(command, json.dumps(request))

    def time_arrow_udf(self) -> Sample:
        """The peer's program checks its own output."""
        return self._exchange(tuple(map(str, build.arrow_udf())), "")

    def _exchange(self, command: tuple[str, ...], request: str) -> Sample:
        if command not in self._timers:
            started = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            self._timers[command] = self._processes.enter_context(started)
        timer = self._timers[command]
        assert timer.stdin and timer.stdout
        print(request, file=timer.stdin, flush=True)
        answer = timer.stdout.readline()
        if not answer:
            raise ValueError(f"{Path(command[0]).name} failed")
        sample: Sample = json.loads(answer)
        return sample

    def time_job(self, guest: str, job: dict[str, Any], want: pa.Table) -> Sample:
        sample = self.ask(guest, job)
        self._check_output(want)
        return sample

    def time_command(self, args: list[str], cache: Path, want: pa.Table) -> Sample:
        sample = self.time_process([*args, "-o", str(self.output)], cache)
        self._check_output(want)
        return sample

    def time_process(self, args: list[str], cache: Path) -> Sample:
        """Time a whole `wasmudf run` process. The caller checks its output."""
        command = [str(build.wasmudf()), "run", *args]
        cpu, start = children_cpu_seconds(), time.perf_counter()
        subprocess.run(command, env={**os.environ, "WASMUDF_CACHE": str(cache)}, check=True)
        return {"wall_seconds": time.perf_counter() - start, "cpu_seconds": children_cpu_seconds() - cpu}

    def _check_output(self, want: pa.Table) -> None:
        with pa.memory_map(str(self.output)) as source:
            check(pa.ipc.open_stream(source).read_all(), want)
        self.output.unlink()  # so that a job which writes nothing cannot pass


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_pyspark(udf: str, data: pa.Table, initial: pa.Table | None, want: pa.Table) -> Sample:
    import pyspark_worker  # here, so that a run without this peer does not need PySpark

    pyspark_worker.run(udf, data[:2], None if initial is None else initial[-2:], want.schema)  # warm-up
    sample, got = pyspark_worker.run(udf, data, initial, want.schema)
    check(got, want)
    return sample


def time_pyspark_scalar(name: str, data: pa.Table, want: pa.Table) -> Sample:
    import pyspark_worker

    sample, got = pyspark_worker.run_scalar(name, data)
    check(got, want)
    return sample


def time_python_loop(name: str, data: pa.Table) -> tuple[Sample, pa.Table]:
    """The function alone, over values that are Python's already."""
    import pyspark_worker

    function, columns = getattr(pyspark_worker.bodies, name), data.to_pydict().values()
    wall, cpu = time.perf_counter(), time.process_time()
    values = list(map(function, *columns))
    sample: Sample = {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
    return sample, pa.table({"result": values})
