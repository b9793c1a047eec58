"""A dataclass with the methods add, merge and result, as a mergeable aggregate."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from ._codecs import codec, tuple_codec
from ._declaration import INPUT, Declaration, Request, Run
from ._errors import DeclarationError, RowError
from ._field import Field
from ._hints import field_of
from ._loops import ROW, aggregate
from ._native import add_by_number, add_group, begin, put, put_error, read, whole
from ._signature import Constants, about, argument_of, parts_of, result_of

_ADD, _ADD_BY_NUMBER, _MERGE, _FINISH, _ADD_AND_KEEP = 1, 2, 3, 4, 5


def _check(cls: Any) -> None:
    if missing := [name for name in ("add", "merge", "result") if not callable(getattr(cls, name, None))]:
        raise DeclarationError(
            f"it has no method {missing[0]}: "
            "a mergeable aggregate has add, merge and result, and a stateful function rows"
        )
    if not dataclasses.is_dataclass(cls) or not dataclasses.fields(cls):
        raise DeclarationError("a mergeable aggregate must be a @dataclass, whose fields are its partial result")
    try:
        cls()  # type: ignore[operator]
    except TypeError as error:
        raise DeclarationError(f"each field needs a default, which is that of an empty group: {error}") from None
    for name in ("add", "merge"):
        if getattr(getattr(cls, name), "__annotations__", {}).get("return") not in (None, "None"):
            raise DeclarationError(f"method {name} must change self, and return None")


def _all_in_fields(cls: type) -> Callable[[Any], Any]:
    names = {field.name for field in dataclasses.fields(cls)}

    def check(partial: Any) -> Any:
        if not names.issuperset(getattr(partial, "__dict__", ())):
            lost = min(vars(partial).keys() - names)
            raise TypeError(f"{cls.__name__}.{lost} would be lost between the calls: make it a field, with a type hint")
        return partial

    return check


def _with_exact_maps(field: Field) -> Field:
    """A Counter that came back as a dict would overwrite in `update`, and not add."""
    field = field._with(children=tuple(map(_with_exact_maps, field.children)))
    if field.format != "+m":
        return field
    restored = field._form.decode or dict

    def check(entries: object) -> object:
        if isinstance(entries, dict) and type(entries) not in (dict, restored):
            raise TypeError(
                f"a {type(entries).__name__} would come back as a {restored.__name__} between the calls: "
                "keep a plain dict, or a Counter with the hint Counter[K]"
            )
        return entries

    return field._formed(encode=check)


def declare_mergeable(cls: Any) -> Declaration:
    _check(cls)
    with about("its partial result"):
        saved = codec(_with_exact_maps(field_of(cls, restored=True))._formed(encode=_all_in_fields(cls)), "partial")
    pairs = tuple_codec([codec(saved.field._with(nullable=True), "partial"), codec(Field("", "u"), "error")])
    with about("method add"):
        parts = parts_of(cls.add, skip=1, result=False)[0]
        args, by_batch = list(map(argument_of, parts)), any(part.kind == "column" for part in parts)
        if by_batch and any(part.kind != "column" for part in parts):
            raise DeclarationError("it must take only Columns, or only values; constants go to the method result")
    with about("method result"):
        parts, result = parts_of(cls.result, skip=1)
        if result.kind != "value":
            raise DeclarationError("it must give one value")
        constants, value = Constants(parts), result_of(result)

    def merged() -> Any:
        partial = None
        for later, error in read(INPUT, pairs, ROW):
            if error is not None:
                raise RowError(error)
            if partial is None:
                partial = later
            elif later is not None:
                partial.merge(later)
        return cls() if partial is None else partial

    def bind(request: Request) -> Run:
        passed, finish = request.passed(args), constants.given(request, cls.result)

        def added() -> Any:
            partial = cls()
            if not by_batch:
                add_group(cls.add, *passed, partial)
            elif view := whole(INPUT, passed.codec):
                partial.add(*view.columns())
            return partial

        numbered: list[Any] = []

        def by_number(phase: int) -> None:
            begin(saved)
            add_by_number(cls.add, *passed, cls, numbered)
            if phase == _ADD_AND_KEEP:
                return
            for partial in numbered:
                try:
                    (put_error if type(partial) is str else put)(partial)
                except Exception as error:  # noqa: BLE001
                    put_error(error)
            numbered.clear()

        phases = {
            _ADD: aggregate(added, saved),
            _ADD_BY_NUMBER: by_number,
            _ADD_AND_KEEP: by_number,
            _MERGE: aggregate(merged, saved),
            _FINISH: aggregate(lambda: finish(merged()), value),
        }
        return lambda phase: phases[phase](phase)

    declared = {"args": args, "constants": constants.fields, "partial": saved.field, "result": value.field}
    return Declaration("mergeable_agg", bind, cls, whole_groups=by_batch, **declared)
