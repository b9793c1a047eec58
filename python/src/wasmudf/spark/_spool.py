"""Batches that wait in a temporary file, as Spark gives them before the host can take them."""

import tempfile
from collections.abc import Iterator

import pyarrow as pa


class Spool:
    def __init__(self, schema: pa.Schema) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._writer = pa.ipc.new_stream(self._file, schema)

    def add(self, batch: pa.RecordBatch) -> None:
        self._writer.write_batch(batch)

    def batches(self) -> Iterator[pa.RecordBatch]:
        """They can be read once."""
        with self._file:
            self._writer.close()
            self._file.seek(0)
            yield from pa.ipc.open_stream(self._file)
