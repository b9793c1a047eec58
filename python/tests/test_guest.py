"""wasmudf.guest outside the sandbox. The tests in guests/python run it inside."""

from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from wasmudf.guest import Batch, Column, Context, Field, Int32, ListState, MapState, ValueState, export


def test_export_changes_nothing():
    assert export(len) is len
    assert export(name="size", volatile=True)(len) is len


def test_column():
    column = Column([1, None, 3])
    assert (column[-1], column[1:], column.null_count, list(column.non_null())) == (3, [None, 3], 1, [1, 3])
    assert (column.to_numpy(fill=9).tolist(), column.is_null().tolist()) == ([1, 9, 3], [False, True, False])
    with pytest.raises(ValueError, match="1 of the column's values are None"):
        np.sum(column)
    with pytest.raises(OverflowError):
        column.to_numpy(fill=2**63)
    assert column.to_numpy(fill=0.5).tolist() == [1, 0.5, 3]
    assert np.asarray(Column([0.5, 2])).dtype == np.float64


def test_a_column_shares_an_array_and_leaves_it_writable():
    array = np.arange(3)
    view = np.asarray(Column(array))
    assert np.shares_memory(array, view) and array.flags.writeable and not view.flags.writeable
    assert type(Column(array)[1]) is int


def test_batch():
    batch = Batch({**Batch({"a": [1, 2]}), "b": np.array([0.5, 1.5])})
    assert list(batch.take([1]).rows()) == list(batch[1:].rows()) == [{"a": 2, "b": 1.5}]
    with pytest.raises(ValueError, match="equally long"):
        Batch({"a": [1], "b": []})


def test_field():
    assert Field.of("a", list[Int32 | None]) == Field("a", "+l", False, [Field("item", "i")])


def test_each_object_has_its_own_state_and_gives_copies():
    class Processor:
        value, items, entries = ValueState[list[int]](), ListState[int](), MapState[str, int]()

    one, other = Processor(), Processor()
    one.value.set([1])
    one.value.get().append(2)
    one.items.extend([1, 2])
    one.entries["a"] = 3
    assert (one.value.get(), list(one.items), dict(one.entries.items())) == ([1], [1, 2], {"a": 3})
    assert not (other.value or other.items or other.entries)
    with pytest.raises(AttributeError, match="cannot be assigned to"):
        one.items = []


def test_timers_are_milliseconds():
    context, at = Context(), datetime(1969, 1, 1, tzinfo=timezone.utc)
    for microseconds in (1999, 0, 1000):
        context.set_timer(at + timedelta(microseconds=microseconds))
    assert context.timers() == [at, at + timedelta(milliseconds=1)]
    context.delete_timer(at)
    assert context.timers() == [at + timedelta(milliseconds=1)]
