//! Types, constants, keys and kept views.

use std::collections::BTreeMap;
use wasmudf::{Column, Date, Decimal, Duration, Row, Rows, Text, Timestamp, export};

#[derive(Row)]
struct Summary<'a> {
    #[wasmudf(name = "head")]
    first: Option<&'a str>,
    lengths: Vec<u32>,
    counts: BTreeMap<&'a str, i16>,
    flags: [bool; 2],
}

#[export]
fn summarize(text: &str) -> Summary<'_> {
    let mut counts = BTreeMap::new();
    text.split_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
    let lengths = text.split_whitespace().map(|word| word.len() as u32).collect();
    Summary { first: text.split_whitespace().next(), lengths, counts, flags: [text.is_empty(), text.is_ascii()] }
}

#[export]
fn spell(summary: Summary<'_>) -> String {
    format!("{:?} {:?} {:?} {:?}", summary.first, summary.lengths, summary.counts, summary.flags)
}

#[export]
fn next_day(day: Date) -> Date {
    Date { days: day.days + 1 }
}

#[export]
fn later(at: Timestamp, micros: i64) -> Timestamp {
    at + Duration { micros }
}

#[export(name = "twice")]
fn double(price: Decimal<10, 2>) -> Decimal<11, 2> {
    Decimal { unscaled: 2 * price.unscaled }
}

#[export]
fn prefixed(text: Column<str>, prefix: &str) -> Column<str> {
    text.iter().map(|text| Some(format!("{prefix}{}", text?))).collect()
}

#[export(args = "v, w")]
fn dot(pairs: impl Iterator<Item = (f64, f64)>, scale: f64) -> f64 {
    scale * pairs.fold(0.0, |sum, (v, w)| sum + v * w)
}

/// Keeps every batch's view while later batches are read.
#[export]
fn joined(pieces: impl Iterator<Item = Column<str>>) -> String {
    let kept: Vec<_> = pieces.collect();
    kept.iter().flat_map(Column::non_null).collect()
}

#[derive(Row)]
struct Place<'a> {
    city: &'a str,
    year: i64,
}

#[derive(Row)]
struct Note {
    text: Text,
}

/// Keeps the key and every row while later batches are read.
#[export]
fn reversed(place: Place<'_>, notes: impl Iterator<Item = Note>) -> Vec<Note> {
    let notes: Vec<_> = notes.collect();
    notes
        .iter()
        .rev()
        .map(|note| Note { text: format!("{} {} {}", place.city, place.year, note.text).into() })
        .collect()
}

#[export]
fn longer_side(_: (), left: Rows<Note>, right: Rows<Note>) -> Rows<Note> {
    if left.len() >= right.len() { left } else { right }
}

#[export]
fn in_hash_order(text: &str) -> String {
    text.chars().collect::<std::collections::HashSet<_>>().into_iter().collect()
}
