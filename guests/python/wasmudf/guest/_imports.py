"""Compiles a file for a build, and lists what it imports, without running it."""

import ast
import binascii
import importlib.util
import marshal
import traceback
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from ._maxsize import widened

# A .pyc's flags for "has a hash of its source, which is not to be checked".
_UNCHECKED_HASH = (1).to_bytes(4, "little")

_DECLARING = {"export", "udf", "udtf", "UserDefinedFunction", "pandas_udf", "arrow_udf", "arrow_udtf"}
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
_PLATFORM_TESTS = {"sys.platform", "sys.version_info", "os.name", "platform.system"}
# Methods that import a module when they are called.
_IMPLIED = {"strptime": "_strptime", "to_numpy": "numpy", "is_null": "numpy"}


class Place(NamedTuple):
    # The code is in a function.
    lazy: bool = False
    # The code does without an import that fails there, or may be meant for another system.
    optional: bool = False


def describe(path: str) -> dict[str, Any]:
    """Takes a path within /wasmudf. Only the user's own files are searched for more than import statements."""
    name, own = "/wasmudf/" + path, path.startswith("src/")
    with open(name, "rb") as file:
        source = file.read()
    try:
        with warnings.catch_warnings(action="ignore"):
            program = widened(source) if own and b"maxsize" in source else source
            code, tree = compile(program, name, "exec", dont_inherit=True), ast.parse(source)
    except SyntaxError as error:
        error.filename = name
        return {"error": "".join(traceback.format_exception_only(error)) if error.lineno else f"{name}: {error.msg}"}
    except (ValueError, RecursionError, MemoryError) as error:
        return {"error": f"{name}: {type(error).__name__}: {error}"}
    pyc = importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + importlib.util.source_hash(source) + marshal.dumps(code)
    nodes = list(_walk(tree, expressions=own))
    renamed = {node.asname for node, _ in nodes if isinstance(node, ast.alias) and node.name in _DECLARING}
    declaring = _DECLARING | renamed
    return {
        "bytecode": binascii.b2a_base64(pyc, newline=False).decode(),
        "imports": _imports(nodes, package=".".join(path.split("/")[1:-1])),
        "script": any(isinstance(node, ast.If) and _is_main(node.test) for node in tree.body),
        "declares": any(not place.lazy and _last_name(node) in declaring for node, place in nodes),
    }


def _imports(nodes: list[tuple[ast.AST, Place]], package: str) -> list[dict[str, Any]]:
    """A `member` is a name within a module, and may or may not be a module itself."""
    found: dict[tuple[str, bool, Place], int] = {}
    bound: dict[str, str] = {}

    def add(name: str, member: bool = False) -> None:
        found.setdefault((name, member, place), getattr(node, "lineno", 0))

    for node, place in nodes:
        match node:
            case ast.Import(names=aliases):
                for alias in aliases:
                    add(alias.name)
                    top = alias.name.partition(".")[0]
                    bound[alias.asname or top] = alias.name if alias.asname else top
            case ast.ImportFrom(module=module, names=aliases, level=level):
                module = "." * level + (module or "")
                if level <= package.count(".") + bool(package):
                    module = importlib.util.resolve_name(module, package)
                add(module)
                for alias in aliases:
                    add(f"{module}.{alias.name}", member=True)
            case ast.Attribute(attr=attribute) if attribute in _IMPLIED:
                add(_IMPLIED[attribute])
            case ast.Attribute(value=ast.Name(id=name), attr=attribute) if name in bound:
                add(f"{bound[name]}.{attribute}", member=True)
            case ast.Call(func=function, args=[ast.Constant(value=str(name)), *_]) if name[:1] != ".":
                if _last_name(function) in ("import_module", "__import__"):
                    add(name)
    return [
        {"name": name, "line": line, "member": member, **place._asdict()}
        for (name, member, place), line in found.items()
    ]


def _walk(tree: ast.AST, expressions: bool) -> Iterator[tuple[ast.AST, Place]]:
    """Yields, in the order of the text, the nodes that can run when the file is imported and its functions called."""
    todo = [(tree, Place())]
    while todo:
        node, place = todo.pop()
        yield node, place
        for child, within in reversed(_children(node, place)):
            if expressions or not isinstance(child, ast.expr):
                todo.append((child, within))


def _children(node: ast.AST, place: Place) -> list[tuple[ast.AST, Place]]:
    def at(where: Place, *nodes: ast.AST) -> list[tuple[ast.AST, Place]]:
        return [(child, where) for child in nodes]

    match node:
        case ast.Name() | ast.Constant():
            return []
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return at(place, *node.decorator_list, node.args) + at(Place(lazy=True), *node.body)
        case ast.If(test=test) if _is_main(test) or _last_name(test) == "TYPE_CHECKING":
            return at(place, *node.orelse)
        case ast.If(test=test) if any(map(_asks_platform, ast.walk(test))):
            place = place._replace(optional=True)
        case ast.Try() if any(_catches(handler.type, place) for handler in node.handlers):
            guarded = place._replace(optional=True)
            return at(guarded, *node.body, *node.handlers, *node.orelse) + at(place, *node.finalbody)
        case ast.With(items=[ast.withitem(context_expr=ast.Call(func=function, args=caught))]):
            if _last_name(function) == "suppress" and any(_catches(kind, place) for kind in caught):
                place = place._replace(optional=True)
    return at(place, *ast.iter_child_nodes(node))


def _catches(kind: ast.expr | None, place: Place) -> bool:
    """In a function, `except Exception` is there for bad rows, and would turn a failed import into wrong results."""
    if isinstance(kind, ast.Tuple):
        return any(_catches(one, place) for one in kind.elts)
    name = _last_name(kind) if kind else "BaseException"
    return name in _IMPORT_ERRORS or (not place.lazy and name in ("Exception", "BaseException"))


def _asks_platform(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and f"{_last_name(node.value)}.{node.attr}" in _PLATFORM_TESTS


def _is_main(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
