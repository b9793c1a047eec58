"""Columns of any Arrow type in types of Spark's, bit for bit, so that partial results can cross a shuffle."""

import pyarrow as pa
import pyarrow.compute as pc

_INTEGERS = {8: pa.int8(), 16: pa.int16(), 32: pa.int32(), 64: pa.int64()}


def carrier(kind: pa.DataType) -> pa.DataType:
    """Gives a type whose values Spark leaves alone."""
    return _stand_in(kind, same_layout=False)


def pack(values: pa.Array) -> pa.Array:
    return _cast(_read_as(values, _stand_in(values.type, same_layout=True)), carrier(values.type))


def unpack(values: pa.Array, kind: pa.DataType) -> pa.Array:
    return _read_as(_cast(values, _stand_in(kind, same_layout=True)), kind)


def _stand_in(kind: pa.DataType, same_layout: bool) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _stand_in(kind.storage_type, same_layout)
    parts = [_stand_in(kind.field(i).type, same_layout) for i in range(kind.num_fields)]
    if pa.types.is_struct(kind):
        return pa.struct([(f"f{i}", part) for i, part in enumerate(parts)])
    if parts:  # a map is laid out as a list of its entries
        return pa.list_(parts[0], kind.list_size if same_layout and pa.types.is_fixed_size_list(kind) else -1)
    if kind in (pa.null(), pa.bool_()):
        return kind
    if kind in (pa.string(), pa.binary()):
        return pa.binary()
    return _INTEGERS.get(kind.bit_width) or pa.binary(kind.bit_width // 8 if same_layout else -1)


def _cast(values: pa.Array, to: pa.DataType) -> pa.Array:
    """Casts between fixed and free sizes. PyArrow's own cast of a list can crash on nulls."""
    if values.type == to:
        return values
    if not to.num_fields:
        return values.cast(to)
    buffers, count = [values.is_valid().buffers()[1]], len(values)
    if pa.types.is_struct(to):
        parts = values.flatten()
    elif pa.types.is_fixed_size_list(to):  # even a null has its items
        filler = pa.array([[None] * to.list_size], values.type)
        rows = pc.if_else(values.is_valid(), pa.array(range(count), pa.int64()), count)
        parts = [pa.concat_arrays([values, filler]).take(rows).flatten()]
    else:
        ends = pc.cumulative_sum(values.value_lengths().fill_null(0))
        buffers.append(pa.concat_arrays([pa.array([0], pa.int32()), ends]).buffers()[1])
        parts = [values.flatten()]
    children = [_cast(part, to.field(i).type) for i, part in enumerate(parts)]
    return pa.Array.from_buffers(to, count, buffers, children=children)


def _read_as(values: pa.Array, kind: pa.DataType) -> pa.Array:
    """Unlike a view, this allows the nulls that Spark puts beneath a null struct."""
    message = pa.RecordBatch.from_arrays([values], [""]).serialize()
    return pa.ipc.read_record_batch(message, pa.schema([("", kind)])).column(0)
