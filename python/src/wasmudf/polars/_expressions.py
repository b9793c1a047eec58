"""The expression of a call, shaped so that Polars hands over many groups at a time.

Polars calls a Python function once for each group, unless that is elementwise. So an aggregate is an elementwise
function of lists. With groups {1, 2} and {3}, `m.dot("a", "b")` packs each row into a struct, implodes each group,
and gets [[{1, b}, {2, b}], [{3, b}]] in one call. The same holds for windows, and for a whole frame as one group.
"""

from collections.abc import Mapping, Sequence
from typing import cast

import polars as pl

from .._calls import fit, literal, pop_on_error
from .._errors import UsageError
from .._function import Function
from .._module import Module
from .._options import Options, settings
from ._evaluator import Evaluator


def expression(module: Module, function: Function, args: Sequence[object], keywords: Mapping[str, object]) -> pl.Expr:
    """As in Polars' own functions, a string names a column. A constant parameter takes it as text."""
    if function._traits.gives not in ("value_per_row", "value_per_group", "rows_per_row"):
        raise UsageError(
            f"{function.name} ({function.eval_type}) cannot be an expression; "
            f'use the module\'s run method, as in m.run(frame, "{function.name}()")'
        )
    keywords = dict(keywords)
    options = settings({"on_error": pop_on_error(function, len(args), keywords)}, Options.__annotations__)
    function, given = fit(function, args, keywords)
    count = len(function.arguments)
    constants = [literal(constant) for constant in given[count:]]

    # Polars calls this as it plans, for each place where the expression is used and each column that a selector has.
    # It merges calls only of one Python object, so it never merges two of these.
    def resolve(inputs: list[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        names = [column.meta.output_name(raise_if_undetermined=False) or "" for column, _ in inputs]
        evaluator = Evaluator(module, function, names, [kind for _, kind in inputs], constants, options)
        return _shaped(evaluator, [column for column, _ in inputs]).alias(names[0])

    columns = [_column(arg) for arg in given[:count]]
    return pl.pipe_with_dtype(columns or [pl.lit(True).alias(function.name)], resolve)


def _column(arg: object) -> pl.Expr:
    return arg if isinstance(arg, pl.Expr) else pl.col(arg) if isinstance(arg, str) else pl.lit(arg)


def _shaped(evaluator: Evaluator, columns: list[pl.Expr]) -> pl.Expr:
    function, dtype = evaluator.function, evaluator.dtype
    traits = function._traits
    fields = [column.alias(str(i)) for i, column in enumerate(columns)]
    if all(map(_is_constant, columns)):
        if not (function.volatile or traits.grouped or traits.whole_stream):
            return pl.struct(fields).map_batches(evaluator.rows, dtype, is_elementwise=True)
        fields.append(pl.int_range(pl.len()).alias("rows"))  # or constants alone would be a single row
    rows = pl.struct(fields)
    if traits.whole_stream:
        return _in_order(evaluator, rows)
    if traits.grouped:
        return _fence(rows.implode().map_batches(evaluator.groups, dtype, is_elementwise=True))
    return _fence(_fence(rows).map_batches(evaluator.rows, dtype, is_elementwise=True))


def _is_constant(column: pl.Expr) -> bool:
    try:
        return column.meta.is_scalar() and column.meta.is_row_separable()
    except pl.exceptions.PolarsError:  # it needs a schema, as a call on a column does
        return False


def _in_order(evaluator: Evaluator, rows: pl.Expr) -> pl.Expr:
    """As with `cum_sum`, a single value gives a single value. Polars needs the columns' types to tell if it is one."""

    def resolve(inputs: list[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        try:
            single = rows.meta.is_scalar(schema=cast(pl.Struct, inputs[0][1]).to_schema())
        except pl.exceptions.PolarsError:  # pl.element and pl.field have no place in a schema
            single = False
        return rows.map_batches(evaluator.rows, evaluator.dtype, returns_scalar=single)

    names = set(rows.meta.root_names())
    return pl.pipe_with_dtype([pl.struct(pl.selectors.by_name(*names)) if names else rows], resolve)


def _fence(values: pl.Expr) -> pl.Expr:
    """Changes no value, and streams, but is not elementwise.

    The optimiser would otherwise copy a call to both sides of a join, or move it before a filter that guards it.
    Before a call, this gathers the rows of all groups: Polars goes group by group if those leave out any row.
    After one, it keeps the streaming engine from computing a single value again for each batch that it is spread over.
    """
    return values.shift(0)
