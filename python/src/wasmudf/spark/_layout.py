"""What the driver works out about a call of apply: which columns the host gets, in which forms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as f
from pyspark.sql import types as t

from .._calls import Number
from .._errors import UsageError
from .._host import INITIAL, INPUT, RIGHT
from .._options import Settings
from .._parcel import Parcel
from .._pieces import Batches
from .._pool import Pool
from .._run import Plan, plan
from ._calls import Call, Name, parse
from ._columns import column
from ._convert import ANY, needs_zone
from ._inputs import Feed, Input, Offer, Source, supply
from ._job import Job
from ._keys import Key, by_bytes, escaped
from ._output import Output, output_of
from ._times import INSTANT
from ._types import holds, to_spark, uncollated
from ._zones import SessionZone


@dataclass
class Layout:
    job: Job
    plan: Plan
    inputs: dict[int, Input]
    keys: dict[int, list[Key]]
    groups: dict[int, list[Column]]
    """The values of the keys, except in a stream."""
    event_time: Source | None
    output: Output
    partial: pa.Schema | None
    """The keys and partial results, if the calls aggregate before the shuffle."""


def lay_out(pool: Pool, parcel: Parcel, zone: SessionZone, given: Settings, frames: Mapping[int, DataFrame]) -> Layout:
    inputs = {stream: Input(df) for stream, df in frames.items()}

    def host_plan(settings: Settings) -> Plan:
        return plan(pool, settings, {stream: Batches(_planned(rows), []) for stream, rows in inputs.items()})

    try:
        calls = [parse(text, pool.functions) for text in given["calls"]]
    except UsageError:
        host_plan(given)
        raise
    planner = _Planner(parcel, zone, calls, dict(given), inputs, frames[INPUT].isStreaming)
    planner.supply_all()
    settings = planner.options | {"calls": [call.text(zone) for call in calls]}
    planned = host_plan(settings)
    needs_rows = settings.get("order_by") or _is_window(settings)
    in_steps = not needs_rows and all(call.function._traits.mergeable for call in calls)
    partial = host_plan(settings | {"step": "partial"}).schema if in_steps else None
    output = output_of(planned.schema, calls[0].function, inputs[INPUT].feeds)
    for stream, rows in inputs.items():
        rows.feeds = [rows.feeds[i] for i in planned.columns] if stream == INPUT else [d for d in rows.feeds if d.offer]
    schemas = {stream: rows.schema() for stream, rows in inputs.items()}
    job = Job(parcel, zone, calls, planner.options, schemas, output.arrow)
    return Layout(job, planned, inputs, planner.keys, planner.groups, planner.event_time, output, partial)


def _is_window(options: Settings) -> bool:
    return "frame" in options or "range" in options


def _planned(rows: Input) -> pa.Schema:
    """A column of a type that cannot be passed is an error only if it is needed."""

    def planned(index: int, feed: Feed) -> pa.Field:
        try:
            return pa.field(feed.name, feed.type, metadata={Output.MARK: str(index)})
        except UsageError:
            return pa.field(feed.name, pa.null())

    return pa.schema([planned(i, feed) for i, feed in enumerate(rows.feeds)])


@dataclass
class _Planner:
    """It gives each use of a column a feed, and puts the feeds' names in the calls and options.

    What it finds amiss in names and options, it leaves for the host to report.
    """

    parcel: Parcel
    zone: SessionZone
    calls: list[Call]
    options: Settings
    inputs: dict[int, Input]
    streaming: bool
    keys: dict[int, list[Key]] = field(default_factory=dict)
    groups: dict[int, list[Column]] = field(default_factory=dict)
    event_time: Source | None = None

    def supply_all(self) -> None:
        function, main, options = self.calls[0].function, self.inputs[INPUT], self.options
        own = {stream: list(rows.feeds) for stream, rows in self.inputs.items()}
        # Row fields and kept columns go by their own names, so they choose first.
        keeps = function._traits.gives in ("value_per_row", "rows_per_row") or _is_window(options)
        for feed in main.feeds:
            feed.kept = keeps and feed.name in options.get("keep", [feed.name])
        if function._traits.takes_rows:
            for stream, rows in self.inputs.items():
                self._supply_row(rows, function._rows[stream])
        for call in self.calls:
            self._supply_arguments(call)
        if "event_time" in options and (timed := main.find(options["event_time"])):
            self.event_time = timed.source
            options["event_time"] = supply([(main, timed.source.offer(INSTANT))], "event time")
        self._supply_keys()
        if "order_by" in options:
            options["order_by"] = [self._supply_order(text) for text in options["order_by"]]

        for stream, rows in self.inputs.items():
            for added in rows.feeds[len(own[stream]) :]:
                if function._traits.takes_rows and function._rows[stream] == ANY:
                    raise UsageError(
                        f"{function.name} takes all columns as they are, so it cannot also have {added.name!r} in "
                        "another type or collation; cast that column first"
                    )
                if keeps:
                    options.setdefault("keep", [feed.name for feed in own[INPUT]])

    def _supply_row(self, rows: Input, row: pa.DataType) -> None:
        for feed, declared in (
            [(d, ANY) for d in rows.feeds] if row == ANY else [(rows.find(p.name), p.type) for p in row]
        ):
            if feed:
                feed.offer = feed.source.offer(declared)

    def _supply_arguments(self, call: Call) -> None:
        main = self.inputs[INPUT]
        for i, declared in enumerate(call.function._parameters[: len(call.function.arguments)]):
            arg = call.args[i]
            if isinstance(arg, Name) and (feed := main.find(arg.column)):
                call.args[i] = Name(supply([(main, feed.source.offer(declared))], "argument"))
            elif (
                isinstance(arg, Call) and arg.function.result is not None and needs_zone(arg.function.result, declared)
            ):
                # The host has no zone, so the inner result must come from Spark's side.
                if self.options.get("on_error") == "null" and call.function._traits.gives == "value_per_row":
                    raise UsageError(
                        f"with on_error, {call.function.name} cannot take the result of {arg.function.name}, "
                        "which needs the session's zone; apply one after the other"
                    )
                inner = t.StructField(arg.function.name + "()", to_spark(arg.function.result))
                offer = Source(inner, main.compute(self._as_column(arg))).offer(declared)
                call.args[i] = Name(supply([(main, offer._replace(computed=offer.source.column))], "argument"))
            elif isinstance(arg, Call):
                self._supply_arguments(arg)

    def _as_column(self, call: Call) -> Column:
        def value(arg: object) -> object:
            if isinstance(arg, Name):
                if feed := self.inputs[INPUT].find(arg.column):
                    return feed.source.column
                raise UsageError(f'the input has no column "{arg.column}", or several')
            return self._as_column(arg) if isinstance(arg, Call) else arg.value() if isinstance(arg, Number) else arg

        if call.function._traits.gives != "value_per_row":
            raise UsageError(f"{call.function.name} ({call.function.eval_type}) cannot be an argument of another call")
        count, args = len(call.function.arguments), [value(arg) for arg in call.args]
        return column(self.parcel, self.zone, call.function, [*map(f.lit, args[:count]), *args[count:]], {})

    def _supply_keys(self) -> None:
        function, options = self.calls[0].function, self.options
        names = {stream: options.get("group_by", []) for stream in self.inputs}
        if RIGHT in names:
            names[RIGHT] = options.get("right_group_by") or names[INPUT]
        declared = function.keys or [ANY] * len(names[INPUT])
        for stream, rows in self.inputs.items():
            feeds = [feed for feed in map(rows.find, set(names[stream])) if feed]
            if not len(feeds) == len(names[stream]) == len(declared):
                self.groups = {}
                return
            sources = {feed.name: feed.source for feed in feeds}
            self.keys[stream] = [
                Key(sources[name], kind, len(self.inputs) == 1, self.parcel, self.zone)
                for name, kind in zip(names[stream], declared, strict=True)
            ]
            if not self.streaming:
                self.groups[stream] = [
                    key.values() if key.needs_no_cast else rows.compute(key.values()) for key in self.keys[stream]
                ]
        for same in zip(*self.keys.values(), strict=True):
            self._check_collation(same)
        # The initial state has the main input's names.
        for option, streams in {"group_by": [INPUT, INITIAL], "right_group_by": [RIGHT]}.items():
            if declared and (present := [stream for stream in streams if stream in self.inputs]):
                options[option] = [
                    supply([(self.inputs[stream], self._key_offer(self.keys[stream][i])) for stream in present], "key")
                    for i in range(len(declared))
                ]

    def _key_offer(self, key: Key) -> Offer:
        source, plain = key.source, by_bytes(key.source.column, key.source.kind)
        if self.calls[0].function._traits.takes_rows:
            offer = source.offer(key.declared)
        elif isinstance(source.kind, t.StringType):
            return Offer(source, [source.arrow], escaped(plain), escaped=True)
        else:
            offer = source.offer_as_it_is()
        return offer._replace(computed=plain) if key.is_collated else offer

    def _check_collation(self, same: tuple[Key, ...]) -> None:
        for key in same:
            if key.is_collated and self.streaming:
                raise _collation_refused(key.name)
            if key.is_collated and len({other.source.kind.simpleString() for other in same}) > 1:
                raise UsageError(f"column {key.name!r}: the keys of the two inputs differ in their collations")

    def _supply_order(self, text: str) -> str:
        name = text.removesuffix(":desc" if text.endswith(":desc") else ":asc")
        has_offsets = set(str(self.options.get("range", 0)).split(":")) - {"0", "unbounded"}
        offers = []
        for stream, rows in self.inputs.items():
            if stream == INITIAL:
                continue
            if not (feed := rows.find(name)):
                return text
            source = feed.source
            if holds(source.kind, t.VariantType):
                raise UsageError(f"column {name!r}: variants have no order")
            is_collated = source.kind != uncollated(source.kind)
            # The host gets these as integers, and would measure those.
            if has_offsets and (is_collated or holds(source.field.dataType, t.YearMonthIntervalType)):
                kind = source.field.dataType.simpleString()
                raise UsageError(f"column {name!r}: a range over {kind} can only have 0 and unbounded")
            if not is_collated:
                offers.append((rows, source.offer_as_it_is()))
            elif self.streaming:
                raise _collation_refused(name)
            else:
                # Only Spark knows a collation's order.
                within = Window.partitionBy(*self.groups.get(stream, [])).orderBy(source.column)
                offers.append((rows, Offer(source, [pa.int32()], f.dense_rank().over(within), ranked=True)))
        return supply(offers, "order") + (":desc" if text.endswith(":desc") else ":asc")


def _collation_refused(name: str) -> UsageError:
    return UsageError(
        f"column {name!r}: a stream cannot be grouped or ordered by a collation; "
        "use collate(..., 'UTF8_BINARY'), after lower() if case should not matter"
    )
