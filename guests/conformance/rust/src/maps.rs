use wasmudf::{Batch, Field, Row, Rows, export};

/// Gives back its input, whatever the schema.
#[export(schema = same_schema)]
fn identity(batches: impl Iterator<Item = Batch>) -> impl Iterator<Item = Batch> {
    batches
}

fn same_schema(input: &[Field]) -> Vec<Field> {
    input.to_vec()
}

#[derive(Row)]
struct Reading {
    id: Option<i64>,
    v: Option<f64>,
}

/// Keeps the rows whose v is above 0.
#[export]
fn keep_positive(rows: impl Iterator<Item = Reading>) -> impl Iterator<Item = Reading> {
    rows.filter(|row| row.v.is_some_and(|v| v > 0.0))
}

#[derive(Row)]
struct Sample {
    v: Option<f64>,
}

/// Subtracts the group's mean from each value.
#[export]
fn center(id: Option<i64>, rows: Rows<Sample>) -> impl Iterator<Item = Reading> {
    let (v,) = rows.columns();
    let mean = v.values().iter().sum::<f64>() / (v.len() - v.null_count()) as f64;
    rows.into_iter().map(move |row| Reading { id, v: row.v.map(|v| v - mean) })
}

/// Gives the first n rows of each group.
#[export]
fn head(id: Option<i64>, rows: impl Iterator<Item = Sample>, n: i64) -> impl Iterator<Item = Reading> {
    (0..n).zip(rows).map(move |(_, row)| Reading { id, v: row.v })
}

#[derive(Row)]
struct Balance {
    id: Option<i64>,
    left_rows: i64,
    right_rows: i64,
    diff: f64,
}

/// Counts the rows on each side, and subtracts the right sum from the left.
#[export]
fn reconcile(id: Option<i64>, left: impl Iterator<Item = Sample>, right: impl Iterator<Item = Sample>) -> Balance {
    let tally = |(count, sum), row: Sample| (count + 1, sum + row.v.unwrap_or(0.0));
    let (left_rows, left_sum) = left.fold((0, 0.0), tally);
    let (right_rows, right_sum) = right.fold((0, 0.0), tally);
    Balance { id, left_rows, right_rows, diff: left_sum - right_sum }
}

#[derive(Row)]
struct Word<'a> {
    pos: i64,
    word: &'a str,
}

/// Gives a row for each word. Only spaces part words.
#[export]
fn split_words(text: &str) -> impl Iterator<Item = Word<'_>> {
    text.split(' ').filter(|word| !word.is_empty()).zip(0..).map(|(word, pos)| Word { pos, word })
}
