"""A module as Spark's users see it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from pyspark.sql import Column, DataFrame, SparkSession

from .. import _module as local
from .._errors import UsageError
from .._function import Function
from .._host import INITIAL, INPUT, RIGHT
from .._options import LoadOptions, Options, job_settings
from ._batch import apply_batch
from ._columns import arrow_udf, column, gives_values
from ._evaluator import Evaluator
from ._late import report_late_rows
from ._layout import lay_out
from ._partitions import partitions_udtf
from ._shipping import ship
from ._streaming import apply_streaming
from ._tables import rows_udf, table_udtf
from ._zones import SessionZone

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LARGE = 8 << 20


def load(spark: SparkSession, source: local.Source, **options: Unpack[LoadOptions]) -> SparkModule:
    """Loads a module as `wasmudf.load` does. It travels to the executors with each job that uses it.

    One that is large, as a Python guest is, or has `files`, goes to each executor only once.
    """
    return SparkModule(spark, local.load(source, **options))


class SparkModule:
    """Each scalar or aggregate function is an attribute that makes a Column: `m.gcd("a", "b")`.

    With `on_error="null"`, a row's error gives null. `m["apply"]` reaches one whose name is taken.
    """

    def __init__(self, spark: SparkSession, module: local.Module) -> None:
        self._spark, self._module = spark, module
        heavy = module._pool.files() or len(module._pool.wasm) > _LARGE
        self._parcel = ship(spark, module._parcel) if heavy else module._parcel

    @property
    def functions(self) -> Mapping[str, Function]:
        return self._module.functions

    def __getitem__(self, name: str) -> Callable[..., Column]:
        function = self.functions[name]

        def call(*args: object, **keywords: object) -> Column:
            return column(self._parcel, SessionZone(self._spark), function, args, keywords)

        call.__name__, call.__doc__ = name, f"{function.signature}\n\n{function.doc}"
        return call

    def __getattr__(self, name: str) -> Callable[..., Column]:
        if name.startswith("_") or name not in self.functions:
            raise AttributeError(
                f"the module has no function {name!r}" + ("" if name.startswith("_") else self._listing())
            )
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.functions]

    def _listing(self) -> str:
        return f"; it has {', '.join(self.functions)}"

    def apply(
        self,
        df: DataFrame,
        *calls: str,
        right: DataFrame | None = None,
        initial_state: DataFrame | None = None,
        output_mode: Literal["append", "update"] = "append",
        **options: Unpack[Options],
    ) -> DataFrame:
        """Evaluates calls of any eval type, such as "center()". The options are those of `Module.run`.

        `output_mode` is that of a stateful function in a stream.
        """
        given = {INPUT: df, RIGHT: right, INITIAL: initial_state}
        frames = {stream: frame for stream, frame in given.items() if frame is not None}
        if options.get("processing_time") == "now" and not df.isStreaming:
            options["processing_time"] = datetime.now().astimezone()  # the same for every task
        # Spark already runs a task on each core.
        settings = job_settings(calls, {"workers": 1, **options}, Options.__annotations__)
        layout = lay_out(self._module._pool, self._parcel, SessionZone(df.sparkSession), settings, frames)
        if not (df.isStreaming and layout.job.function._traits.stateful):
            return layout.output.restore(apply_batch(layout))
        result = layout.output.restore(apply_streaming(layout, output_mode))
        if "event_time" in settings:
            report_late_rows(df.sparkSession)
        return result

    def register(self, *functions: str, prefix: str = "", on_error: Literal["fail", "null"] = "fail") -> list[str]:
        """Makes functions usable from Spark SQL, and returns their names there.

        The default is all that SQL can call. A name hides a built-in function's, which `prefix` avoids.
        """
        for name in functions:
            if name not in self.functions:
                raise UsageError(f"the module has no function {name!r}{self._listing()}")
            if reason := _unfit_for_sql(self.functions[name]):
                raise UsageError(f"SQL cannot call {self.functions[name].signature}, which {reason}; use apply")
        chosen = functions or [name for name, function in self.functions.items() if not _unfit_for_sql(function)]
        zone = SessionZone(self._spark)
        for name in chosen:
            call = Evaluator(self._parcel, zone, self.functions[name], on_error)
            if gives_values(call.function):
                self._spark.udf.register(prefix + name, arrow_udf(call))
            elif call.function._traits.takes_rows:
                self._spark.udtf.register(prefix + name, partitions_udtf(call))
            else:
                self._spark.udtf.register(prefix + name, table_udtf(call))
                self._spark.udf.register(prefix + name, rows_udf(call))
        return [prefix + name for name in chosen]


def _unfit_for_sql(function: Function) -> str | None:
    traits = function._traits
    if not traits.gives:
        return "is of an unknown eval type"
    if traits.stateful:
        return "has state"
    if traits.paired:
        return "takes two tables"
    if function.result is None:
        return "has no fixed result type"
    if not (traits.takes_rows or function.arguments or function.constants):
        return "has no parameter"
    return None
