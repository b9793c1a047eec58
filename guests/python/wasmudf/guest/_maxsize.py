"""Gives the user's own code the `sys.maxsize` of a 64-bit Python.

Programs take it for "more than any value", and the interpreter's is less than a time in milliseconds. Libraries pass
it to C as a size, so they keep the true one.
"""

import ast

_LARGEST = 2**63 - 1
# The functions that programs pass it to as a size.
_TAKE_SIZES = {"field_size_limit", "islice"}


class _Widener(ast.NodeTransformer):
    def __init__(self) -> None:
        self._names_of_sys: set[str] = set()

    def visit_Import(self, node: ast.Import) -> ast.AST:
        self._names_of_sys.update(alias.asname or "sys" for alias in node.names if alias.name == "sys")
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.AST]:
        names = [each.asname or each.name for each in node.names if (node.module, each.name) == ("sys", "maxsize")]
        assignments = [ast.Assign([ast.Name(name, ast.Store())], ast.Constant(_LARGEST)) for name in names]
        return [node, *(ast.copy_location(assignment, node) for assignment in assignments)]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        return node if name in _TAKE_SIZES else self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        match node:
            case ast.Attribute(ast.Name(name), "maxsize", ast.Load()) if name in self._names_of_sys:
                return ast.copy_location(ast.Constant(_LARGEST), node)
        return self.generic_visit(node)


def widened(source: bytes) -> ast.Module:
    tree: ast.Module = _Widener().visit(ast.parse(source))
    return ast.fix_missing_locations(tree)
