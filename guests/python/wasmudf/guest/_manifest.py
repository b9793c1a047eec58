"""Finds the exports of the user's modules, describes them to the host, and binds them."""

from __future__ import annotations

import inspect
import json
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from . import _boot_zone, _native, _results
from ._column import Column
from ._declaration import Argument, Declaration, Request, Run, Schema, schema_of
from ._errors import DeclarationError, describe, short_path
from ._export import Export, exports
from ._field import Field
from ._functions import declare
from ._volatile import Search

_HOOK = "__wasmudf_export__"

_functions: list[Declaration] = []


def collect(modules: list[ModuleType]) -> bytes:
    """Gives the manifest. Later binds go by it, also if the modules were imported and collected before."""
    _functions.clear()
    places: dict[str, str] = {}
    # PySpark's functions often import within themselves, and Spark keeps a volatile one out of joins.
    entries, own_search, spark_search = [], Search(unseen_is_volatile=True), Search(unseen_is_volatile=False)
    for export, name, explicit in _found(modules):
        place = short_path(export.file) + (f":{export.line}" if export.line else "")
        try:
            declaration = _declare(export, name, explicit)
            if declaration and name in places:
                raise DeclarationError(f"{places[name]} exports that name too: give one another with export(name=...)")
        except DeclarationError as error:
            raise DeclarationError(f"{place}: {name}: {error}") from None
        if not declaration:
            continue
        entry = {"name": name, **declaration.parts}
        search = spark_search if hasattr(type(export.target), _HOOK) else own_search
        if export.options.get("volatile") is not None:
            entry["volatile"] = bool(export.options["volatile"])
        elif "volatile" not in entry and search.is_volatile(declaration.code):
            entry["volatile"] = True
        places[name] = place
        entries.append(entry)
        _functions.append(declaration)

    _native.connect(_bind, describe, _results.simplify, _results.places, Column)
    varies = any(each.optional or each.repeated for entry in entries for each in entry.get("args", ()))
    return json.dumps(_plain({"requires": ["optional_args"] if varies else [], "functions": entries})).encode()


def _found(modules: list[ModuleType]) -> Iterator[tuple[Export, str, bool]]:
    """Gives each candidate, its name, and whether it was passed to `export`."""
    scopes = list(map(vars, modules))
    holders: dict[int, list[tuple[dict[str, Any], str]]] = {}
    for scope in scopes:
        for key, value in scope.items():
            holders.setdefault(id(value), []).append((scope, key))
    for export in exports:
        held = holders.get(id(export.target), [])
        replaced = getattr(sys.modules.get(export.scope.get("__name__", "")), "__dict__", None) is not export.scope
        if (held and not replaced) or any(export.scope is scope for scope in scopes):
            yield export, export.options["name"] or _default_name(export, held), True

    # An object that one module imports from another is one function.
    done = {id(export.target) for export in exports}
    for scope in scopes:
        for key, value in list(scope.items()):
            if id(value) not in done and key[0] != "_" and hasattr(type(value), _HOOK):
                done.add(id(value))
                code = getattr(inspect.unwrap(value), "__code__", None)
                file, line = (code.co_filename, code.co_firstlineno) if code else (scope.get("__file__", ""), 0)
                for name in dict.fromkeys(name for _, name in holders[id(value)] if name[0] != "_"):
                    yield Export(value, {}, scope, [], file, line), name, False


def _default_name(export: Export, held: list[tuple[dict[str, Any], str]]) -> str:
    """Prefers the global that was given what `export` returned."""
    own = [key for key, value in export.scope.items() if value is export.target]
    names = [key for key in own if key not in export.earlier_names] or own or [key for _, key in held]
    name: str = names[0] if names else getattr(export.target, "__name__", type(export.target).__name__)
    if isinstance(export.target, type) and name == export.target.__name__:
        return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
    return name


def _declare(export: Export, name: object, explicit: bool) -> Declaration | None:
    if not isinstance(name, str) or not name.isidentifier():
        raise DeclarationError("a name has letters, digits and _: give one with export(name=...)")
    options = {key: value for key, value in export.options.items() if key not in ("name", "volatile")}
    if hook := getattr(type(export.target), _HOOK, None):
        declaration: Declaration | None = hook(export.target, name, options)
        if declaration is None and explicit:
            raise DeclarationError("it needs options, such as key= and returns=")
        return declaration
    return declare(export.target, options)


def _plain(value: Any) -> Any:
    if isinstance(value, Argument):
        return {**_plain(value.field), "optional": value.optional, "repeated": value.repeated}
    if isinstance(value, Field):
        parts = zip(("name", "format", "nullable", "children", "metadata"), value._parts())
        return {key: _plain(part) for key, part in parts if part}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, (list, tuple)) else value


def _bind(function: int, *request_parts: Any) -> tuple[Run, Schema | None]:
    request = Request(*request_parts)
    _boot_zone.enter(request.local_zone)
    run = _boot_zone.within(request.local_zone, _functions[function].bind(request))
    return run, schema_of(request.result) if request.result else None
