//! Mergeable aggregates: nulls, nested partials, fields as bytes, and a failure in each method.

use std::collections::HashMap;
use std::net::{AddrParseError, Ipv4Addr};
use wasmudf::{Column, Row, Text, export};

#[derive(Default, Row)]
struct RowCount {
    n: i64,
}

#[export]
impl RowCount {
    fn add(&mut self) {
        self.n += 1;
    }

    fn merge(&mut self, later: RowCount) {
        self.n += later.n;
    }

    fn result(self) -> i64 {
        self.n
    }
}

#[derive(Default, Row)]
struct Gaps {
    rows: i64,
    last: Option<i64>,
    any_null: bool,
}

/// A null key skips its row, and a null value does not. The partial has a fixed width.
#[export(args = "key, value")]
impl Gaps {
    fn add(&mut self, _: &str, v: Option<i64>) {
        self.merge(Self { rows: 1, last: v, any_null: v.is_none() });
    }

    fn merge(&mut self, later: Self) {
        self.rows += later.rows;
        self.last = later.last.or(self.last);
        self.any_null |= later.any_null;
    }

    fn result(self) -> Self {
        self
    }
}

#[derive(Row)]
struct Entry {
    word: Text,
    at: Option<i64>,
}

#[derive(Default, Row)]
struct Index {
    by_length: HashMap<i64, Vec<Entry>>,
}

#[export]
impl Index {
    fn add(&mut self, word: Text, at: Option<i64>) {
        self.by_length.entry(word.len() as i64).or_default().push(Entry { word, at });
    }

    fn merge(&mut self, later: Self) {
        for (length, entries) in later.by_length {
            self.by_length.entry(length).or_default().extend(entries);
        }
    }

    fn result(&mut self, length: i64, separator: &str) -> Result<String, String> {
        let entries = self.by_length.remove(&length).ok_or(format!("no word has {length} letters"))?;
        let entries: Vec<_> = entries.iter().map(|entry| format!("{}@{:?}", entry.word, entry.at)).collect();
        Ok(entries.join(separator))
    }
}

#[derive(Default, Row)]
struct Sole {
    value: Option<u32>,
}

/// The value that all rows have. It panics on a value above 2.
#[export]
impl Sole {
    fn add(&mut self, v: u32) -> Result<(), String> {
        assert!(v <= 2, "{v} is too large");
        match self.value.replace(v) {
            Some(earlier) if earlier != v => Err(format!("{earlier} and then {v}")),
            _ => Ok(()),
        }
    }

    fn merge(&mut self, later: Self) -> Result<(), String> {
        later.value.map_or(Ok(()), |v| self.add(v))
    }

    fn result(&self) -> Option<u32> {
        self.value
    }
}

#[derive(Row)]
struct Highest {
    #[wasmudf(to_bytes = |address| address.to_string().into_bytes(), from_bytes = parse)]
    address: Ipv4Addr,
}

fn parse(bytes: &[u8]) -> Result<Ipv4Addr, AddrParseError> {
    String::from_utf8_lossy(bytes).parse()
}

impl Default for Highest {
    fn default() -> Self {
        Self { address: Ipv4Addr::UNSPECIFIED }
    }
}

#[export]
impl Highest {
    fn add(&mut self, addresses: Column<str>) -> Result<(), AddrParseError> {
        for address in addresses.non_null() {
            self.merge(Self { address: address.parse()? });
        }
        Ok(())
    }

    fn merge(&mut self, later: Self) {
        self.address = self.address.max(later.address);
    }

    fn result(&self) -> String {
        self.address.to_string()
    }
}
