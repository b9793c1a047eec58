//! Errors and panics.

use std::num::ParseIntError;
use wasmudf::{Column, Row, export};

#[export]
fn digit(index: u32) -> i64 {
    [10, 20, 30][index as usize]
}

#[derive(Row)]
struct Number {
    n: i64,
}

#[export]
fn numbers(text: &str) -> impl Iterator<Item = Result<Number, ParseIntError>> {
    text.split(' ').map(|word| Ok(Number { n: word.parse()? }))
}

#[export]
fn only(v: Column<i64>) -> Result<Option<i64>, String> {
    if v.len() == 1 { Ok(v.get(0)) } else { Err(format!("{} rows", v.len())) }
}

#[export]
fn positive(rows: impl Iterator<Item = Number>) -> impl Iterator<Item = Result<Number, &'static str>> {
    rows.map(|row| if row.n > 0 { Ok(row) } else { Err("not positive") })
}
