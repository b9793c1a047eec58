"""Moves a pack's entries to another key.

Spark's key for a time is not the function's, which depends on the zone that it was read in. Without
this, a checkpoint from another zone would open, and its state would not be found. docs/reference/state-format.md has
the format.
"""

import json
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

_FORMAT = b"\x01"
_NULL, _VALUE = b"\x01", b"\x02"
_GROUP_AT = {b"d": 1, b"t": 9, b"x": 9}


def with_key(pack: bytes, types: Sequence[pa.DataType], parts: Mapping[int, pa.Array]) -> bytes:
    """Replaces the key's columns at the given places. A pack that is damaged is left for the host to refuse."""
    try:
        entries = dict(_entries(pack))
        groups = {_group(key[1:], types) for key in entries if key[:1] == b"d"}
        if len(groups) != 1:
            return pack
        (old_parts,) = groups
        old = b"".join(old_parts)
        new = b"".join(_encoded(parts[i].cast(types[i])) if i in parts else part for i, part in enumerate(old_parts))
        if new == old:
            return pack
        meta = json.loads(entries[b"m"])
        meta["bytes"] += (len(new) - len(old)) * sum(key[:1] == b"d" for key in entries)
    except (LookupError, ValueError):
        return pack
    moved = [_FORMAT]
    for key, value in (entries | {b"m": json.dumps(meta).encode()}).items():
        if at := _GROUP_AT.get(key[:1]):
            key = key[:at] + new + key[at + len(old) :]
        moved += [_uvarint(len(key)), key, _uvarint(len(value)), value]
    return b"".join(moved)


def _entries(pack: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 1

    def take() -> bytes:
        nonlocal at
        size = shift = 0
        while pack[at] >= 0x80:
            size, shift, at = size | (pack[at] & 0x7F) << shift, shift + 7, at + 1
        size |= pack[at] << shift
        at += 1 + size
        if at > len(pack):
            raise ValueError("the pack is cut off")
        return pack[at - size : at]

    while pack[:1] == _FORMAT and at < len(pack):
        yield take(), take()


def _uvarint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _uvarint(number >> 7)


def _group(key: bytes, types: Sequence[pa.DataType]) -> tuple[bytes, ...]:
    parts = []
    for kind in types:
        if key[:1] == _NULL:
            size = 1
        elif kind in (pa.string(), pa.binary()):
            size = key.index(b"\x00\x00") + 2
        else:
            size = 1 + max(kind.bit_width // 8, 1)
        parts.append(key[:size])
        key = key[size:]
    return tuple(parts)


def _encoded(values: pa.Array) -> bytes:
    """Encodes the first value, which is a time, a date or the text of one."""
    if not values[0].is_valid:
        return _NULL
    if values.type == pa.string():
        return _VALUE + str(values[0].as_py()).encode() + b"\x00\x00"
    bits: int = values.type.bit_width
    number: int = values.view(pa.int64() if bits == 64 else pa.int32())[0].as_py()
    return _VALUE + (number + (1 << bits - 1)).to_bytes(bits // 8, "big")
