"""Time PySpark 4.1's Python worker, without a JVM.

The worker's whole input is built in memory first, and only pyspark.worker.main is timed.
"""

import io
import pickle
import runpy
import socket
import struct
import sys
import time
from collections.abc import Iterator
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import cloudpickle, worker
from pyspark.serializers import SpecialLengths
from pyspark.sql import Row
from pyspark.sql.pandas.types import from_arrow_schema, from_arrow_type
from pyspark.sql.streaming.stateful_processor_util import TransformWithStateInPandasFuncMode as Mode
from pyspark.sql.types import LongType, StringType
from pyspark.util import PythonEvalType

from build import guest_folder
from results import Sample
from scenarios import arguments

bodies = SimpleNamespace(**runpy.run_path(str(guest_folder("python") / "bodies.py")))


def count_rows(_client: Any, mode: Mode, key: Any, *inputs: Iterator[Row]) -> Any:
    return bodies.count(key, chain(*inputs)) if mode is Mode.PROCESS_DATA else iter(())


def pass_rows(_client: Any, _mode: Mode, key: Any, rows: Iterator[Row], *_: Any) -> Any:
    return bodies.identity(key, rows)


def copy_rows(_client: Any, _mode: Mode, key: Any, rows: Iterator[Row], *_: Any) -> Any:
    return bodies.rebuild(key, rows)


def weighted_mean(values: pa.Array, weights: pa.Array) -> float:
    return float(np.dot(values.to_numpy(), weights.to_numpy()) / pc.sum(weights).as_py())


def subtract_mean(group: pa.Table) -> pa.Table:
    return group.set_column(2, "col_2", pc.subtract(group["col_2"], pc.mean(group["col_2"])))


# Each function's kind of task.
UDFS: dict[str, tuple[str, Any]] = {
    "count": ("tws", count_rows),
    "identity": ("tws", pass_rows),
    "rebuild": ("tws", copy_rows),
    "add": ("scalar", pc.add),
    "weighted_mean": ("agg", weighted_mean),
    "subtract_mean": ("grouped_map", subtract_mean),
}
EVAL_TYPES: dict[str, int] = {
    "tws": PythonEvalType.SQL_TRANSFORM_WITH_STATE_PYTHON_ROW_UDF,
    "tws_init": PythonEvalType.SQL_TRANSFORM_WITH_STATE_PYTHON_ROW_INIT_STATE_UDF,
    "scalar": PythonEvalType.SQL_SCALAR_ARROW_UDF,
    "agg": PythonEvalType.SQL_GROUPED_AGG_ARROW_UDF,
    "grouped_map": PythonEvalType.SQL_GROUPED_MAP_ARROW_UDF,
}


def ints(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def sized(payload: bytes) -> bytes:
    return ints(len(payload)) + payload


def ipc_stream(batches: list[pa.RecordBatch]) -> bytes:
    return b"".join([batches[0].schema.serialize(), *(b.serialize() for b in batches), ints(-1, 0)])


def split_groups(table: pa.Table) -> list[pa.RecordBatch]:
    whole = table.combine_chunks().to_batches()[0]
    _, starts, sizes = np.unique(whole["key"], return_index=True, return_counts=True)
    return [whole.slice(start, size) for start, size in zip(starts, sizes)]


def init_state_stream(data: pa.Table, init: pa.Table) -> bytes:
    """Encode all initial state, then all data, one key per batch as the 4.1 worker requires.

    That worker ignores struct validity: an unused side must have zero-length children.
    pyarrow refuses to build such a struct, so the lengths are patched in the IPC header.
    """
    row = pa.struct(data.schema)
    schema = pa.schema({"inputData": row, "initState": row})
    descendants = sum(1 + field.type.num_fields for field in row)
    parts = [schema.serialize()]
    for table in (init, data):
        for group in split_groups(table):
            rows = pa.concat_batches([group]).to_struct_array()
            message = pa.record_batch([rows, rows], schema).serialize().to_pybytes()
            node = struct.pack("<qq", len(rows), 0)  # length, null count
            used, unused = node + node * descendants, node + bytes(16 * descendants)
            patched = unused + used if table is init else used + unused
            parts.append(message.replace(used + used, patched, 1))
    return b"".join([*parts, ints(-1, 0)])


def task_header() -> list[bytes]:
    parts = [ints(0), sized(b"%d.%d" % sys.version_info[:2]), b"\0"]  # split, version, no barrier
    parts += [struct.pack(">iiiqiii", 0, 0, 0, 0, 1, 0, 0)]  # task context with one CPU
    return [*parts, sized(b"."), ints(0), b"\0", ints(0)]  # files directory, no includes or broadcasts


def build_task(udf: str, data: pa.Table, init: pa.Table | None, output: pa.Schema, port: int) -> bytes:
    """Everything an executor would send to the worker for one task."""
    kind, function = UDFS[udf]
    eval_type = EVAL_TYPES[kind if init is None else "tws_init"]
    parts = task_header()
    parts += [ints(eval_type, 0)]  # default configuration
    if kind == "tws":
        parts += [ints(port), sized(from_arrow_schema(data.select([0]).schema).json().encode())]
    parts += [b"\0", ints(1)]  # no profiler, one UDF
    if kind in ("scalar", "agg"):
        names = arguments(data, output.types[0])
        parts += [ints(2), *(ints(data.column_names.index(name)) + b"\0" for name in names)]
        returns = from_arrow_type(output.types[0])
    else:
        layout = [data.num_columns + 2, 1, 0, *range(data.num_columns)]  # size, one key, values
        layout *= 1 if init is None else 2
        parts += [ints(len(layout), *layout)]
        returns = from_arrow_schema(output)
    parts += [ints(1), sized(cloudpickle.dumps((function, returns)))]
    if init is not None:
        parts += [init_state_stream(data, init)]
    elif kind in ("agg", "grouped_map"):
        groups = split_groups(data)
        if kind == "grouped_map":
            groups = [pa.record_batch({"_0": group.to_struct_array()}) for group in groups]
        parts += [*(ints(1) + ipc_stream([group]) for group in groups), ints(0)]
    else:
        parts += [ipc_stream(data.to_batches())]
    return b"".join([*parts, ints(SpecialLengths.END_OF_STREAM)])


def time_worker(task: bytes) -> tuple[Sample, bytes]:
    request, reply = io.BytesIO(task), io.BytesIO()
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        worker.main(request, reply)
    except SystemExit:
        sys.exit("the worker failed: " + reply.getvalue()[-2000:].decode(errors="replace"))
    return {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}, reply.getvalue()


def run(udf: str, data: pa.Table, init: pa.Table | None, output: pa.Schema) -> tuple[Sample, pa.Table]:
    pa.set_cpu_count(1)
    # The worker connects to its state server, but these UDFs never send it a request.
    with socket.create_server(("127.0.0.1", 0)) as server:
        sample, reply = time_worker(build_task(udf, data, init, output, server.getsockname()[1]))
    got = pa.ipc.open_stream(pa.py_buffer(reply)[4:]).read_all()
    got = pa.Table.from_struct_array(got[0]) if pa.types.is_struct(got[0].type) else got.rename_columns(["result"])
    return sample, got


def run_scalar(name: str, data: pa.Table) -> tuple[Sample, pa.Table]:
    """A `udf` as this release runs it by default, on pickled batches of 100 rows."""
    function = getattr(bodies, name)
    returns = LongType() if bodies.SCALARS[function] == "long" else StringType()
    parts = [*task_header(), ints(PythonEvalType.SQL_BATCHED_UDF), b"\0", ints(1, data.num_columns)]
    parts += [ints(i) + b"\0" for i in range(data.num_columns)]
    parts += [ints(1), sized(cloudpickle.dumps((function, returns)))]
    parts += [sized(pickle.dumps(list(zip(*batch.to_pydict().values())))) for batch in data.to_batches(100)]
    sample, reply = time_worker(
        b"".join([*parts, ints(SpecialLengths.END_OF_DATA_SECTION, SpecialLengths.END_OF_STREAM)])
    )
    values, answer = [], io.BytesIO(reply)
    while (size := int.from_bytes(answer.read(4), signed=True)) > 0:
        values += pickle.loads(answer.read(size))
    return sample, pa.table({"result": values})
