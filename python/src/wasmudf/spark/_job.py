"""What the executors get of a call of apply."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from .._function import Function
from .._options import Settings
from .._parcel import Parcel
from .._pieces import Batches
from ._calls import Call
from ._convert import conform
from ._inputs import place
from ._zones import SessionZone


@dataclass(frozen=True)
class Job:
    parcel: Parcel
    zone: SessionZone
    calls: list[Call]
    options: Settings
    inputs: dict[int, pa.Schema]
    """By stream, as the host takes them."""
    output: pa.Schema
    """As Spark takes it."""

    @property
    def function(self) -> Function:
        return self.calls[0].function

    @functools.cached_property
    def settings(self) -> Settings:
        """Only for executors, as it depends on the task's zones."""
        return self.options | self.zone.options() | {"calls": [call.text(self.zone) for call in self.calls]}

    def batches(self, stream: int, batches: Iterable[pa.RecordBatch]) -> Batches:
        schema = self.inputs[stream]
        return Batches(schema, (conform(batch.columns, schema, self.zone) for batch in batches))

    def result(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = conform(batch.columns, self.output, self.zone).columns
        # Spark cannot read a batch that has two columns of one name.
        return pa.RecordBatch.from_arrays(columns, [place(i) for i in range(len(columns))])
