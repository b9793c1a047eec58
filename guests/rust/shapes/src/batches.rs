//! Schemas that are settled at bind time, and arrow-rs.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use wasmudf::{Batch, Column, Field, Row, Rows, SchemaError, export};

fn with_length(input: &[Field], column: &str) -> Result<Vec<Field>, String> {
    if input.iter().all(|field| field.name() != column) {
        return Err(format!("nothing is named {column}"));
    }
    Ok([input, &[Field::of::<Option<i64>>("length")]].concat())
}

#[export(schema = with_length)]
fn measure(_id: i64, group: Batch, column: &str) -> Result<Batch, SchemaError> {
    let lengths = group.column::<str>(column)?.iter().map(|text| Some(text?.len() as i64)).collect::<Column<i64>>();
    group.with_column("length", lengths)
}

fn same(input: &[Field]) -> Vec<Field> {
    input.to_vec()
}

#[export(schema = same)]
fn stray(batches: impl Iterator<Item = Batch>) -> impl Iterator<Item = Result<Batch, SchemaError>> {
    batches.map(|batch| batch.with_column("extra", Column::<bool>::from(vec![true; batch.len()])))
}

#[export(schema = same)]
fn through_arrow(batches: impl Iterator<Item = Batch>) -> impl Iterator<Item = Result<Batch, SchemaError>> {
    batches.map(|batch| Batch::from_arrow(&batch.to_arrow()))
}

#[export]
fn negated(v: Column<i64>) -> Result<Column<i64>, SchemaError> {
    Column::from_arrow(&v.to_arrow().as_primitive::<Int64Type>().unary::<_, Int64Type>(|x| -x))
}

#[derive(Row)]
struct Step {
    n: Option<i64>,
}

/// Gives a piece that is large enough to be emitted with no copy, between two that are not.
#[export]
fn steps(_: (), _: Rows<()>) -> [Rows<Step>; 3] {
    let all: Column<i64> = (0..300_i64).map(|n| (n != 5).then_some(n)).collect();
    [0..3, 3..298, 298..300].map(|part| Rows::from_columns((all.slice(part),)))
}
