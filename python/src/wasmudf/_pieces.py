"""Arrow data as the pieces of an IPC stream, each made when the host asks for it."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from ._host import Pieces

PIECE_ROWS = 1 << 16
_NO_CONVERSION = (pa.ArrowException, TypeError, OverflowError, UnicodeError)


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Batches(NamedTuple):
    """A list of batches goes in one piece, which spares a small run its round trips."""

    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]

    def select(self, columns: Sequence[int]) -> "Batches":
        # A batch of no columns would lose its length.
        if not columns or len(columns) == len(self.schema):
            return self
        schema = pa.schema([self.schema.field(i) for i in columns], self.schema.metadata)
        return Batches(schema, (batch.select(columns) for batch in self.batches))

    def empty(self) -> "Batches":
        return Batches(self.schema, [])


def is_pandas(data: object) -> bool:
    """pandas is optional, and has been imported if the data is its own."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame)


def batches_of(data: ArrowStream) -> Batches:
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(
            f"the data needs an __arrow_c_stream__ method, as a pyarrow.Table has, but is a {type(data).__name__}"
        )
    # Passing a reader through the C interface would lose the types of its exceptions.
    reader = data if isinstance(data, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(data)
    return Batches(reader.schema, reader)


def usable_columns(data: Any) -> tuple[Batches, dict[int, Exception]]:
    """Nulls stand in for the columns of a pandas frame that Arrow cannot hold. Their errors go by position."""
    try:
        return batches_of(data), {}
    except _NO_CONVERSION:
        if not is_pandas(data):
            raise
    frame = data.copy(deep=False)
    errors: dict[int, Exception] = {}
    for i in range(data.shape[1]):
        try:
            pa.Table.from_pandas(data.iloc[:, [i]], preserve_index=False)
        except _NO_CONVERSION as error:
            errors[i] = error
            frame.isetitem(i, [None] * len(frame))
    return batches_of(frame), errors


def pieces(data: Batches) -> Pieces:
    sink = io.BytesIO()
    writer = pa.ipc.new_stream(sink, data.schema)
    if isinstance(data.batches, list):
        for batch in data.batches:
            writer.write_batch(batch)
        writer.close()
        yield sink.getvalue(), True
        return
    # The host plans before any batch is read, but the writer holds the schema back until the first.
    ahead = data.schema.serialize().to_pybytes()
    yield ahead, False
    for batch in _slices(data):
        writer.write_batch(batch)
        yield sink.getvalue().removeprefix(ahead), False
        ahead = b""
        sink.seek(0)
        sink.truncate()
    writer.close()
    yield sink.getvalue().removeprefix(ahead), True


def _slices(data: Batches) -> Iterator[pa.RecordBatch]:
    # Each slice of a view would carry all of its data.
    whole = any(_has_views(field.type) for field in data.schema)
    for batch in data.batches:
        step = max(batch.num_rows, 1) if whole else PIECE_ROWS
        for start in range(0, batch.num_rows, step):
            yield batch.slice(start, step)


def _has_views(kind: pa.DataType) -> bool:
    return (
        "view" in type(kind).__name__.lower()
        or str(kind).endswith("_view")
        or any(_has_views(kind.field(i).type) for i in range(kind.num_fields))
    )
