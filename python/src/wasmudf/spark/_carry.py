"""Columns of any Arrow type in types of Spark's, bit for bit, so that partial results can cross a shuffle."""

import pyarrow as pa

_INTEGERS = {8: pa.int8(), 16: pa.int16(), 32: pa.int32(), 64: pa.int64()}


def carrier(kind: pa.DataType) -> pa.DataType:
    """Gives a type whose values Spark leaves alone."""
    return _stand_in(kind, same_layout=False)


def pack(values: pa.Array) -> pa.Array:
    return _read_as(values, _stand_in(values.type, same_layout=True)).cast(carrier(values.type))


def unpack(values: pa.Array, kind: pa.DataType) -> pa.Array:
    return _read_as(values.cast(_stand_in(kind, same_layout=True)), kind)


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


def _read_as(values: pa.Array, kind: pa.DataType) -> pa.Array:
    """Unlike a view, this allows the nulls that Spark puts beneath a null struct."""
    message = pa.RecordBatch.from_arrays([values], [""]).serialize()
    return pa.ipc.read_record_batch(message, pa.schema([("", kind)])).column(0)
