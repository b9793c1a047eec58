use std::collections::BTreeMap;
use wasmudf::{Column, Row, export};

#[derive(Default, Row)]
struct Average {
    sum: f64,
    n: i64,
}

/// The mean of the values, or null if there are none.
#[export]
impl Average {
    fn add(&mut self, v: f64) {
        self.merge(Self { sum: v, n: 1 });
    }

    fn merge(&mut self, later: Self) {
        self.sum += later.sum;
        self.n += later.n;
    }

    fn result(&self) -> Option<f64> {
        (self.n > 0).then(|| self.sum / self.n as f64)
    }
}

#[derive(Default, Row)]
struct CheckedSum {
    sum: i64,
}

/// The sum of the values, or an error if it overflows.
#[export]
impl CheckedSum {
    fn add(&mut self, v: i64) -> Result<(), &'static str> {
        self.sum = self.sum.checked_add(v).ok_or("overflow")?;
        Ok(())
    }

    fn merge(&mut self, later: Self) -> Result<(), &'static str> {
        self.add(later.sum)
    }

    fn result(&self) -> i64 {
        self.sum
    }
}

#[derive(Default, Row)]
struct Dot {
    sum: f64,
}

/// The sum of a times b, over the rows that have both.
#[export]
impl Dot {
    fn add(&mut self, a: Column<f64>, b: Column<f64>) {
        self.sum += a.iter().zip(b.iter()).filter_map(|(a, b)| Some(a? * b?)).fold(0.0, |sum, product| sum + product);
    }

    fn merge(&mut self, later: Self) {
        self.sum += later.sum;
    }

    fn result(&self) -> f64 {
        self.sum
    }
}

#[derive(Default, Row)]
struct Joined {
    parts: Vec<String>,
}

/// The texts in order, with a separator between them.
#[export]
impl Joined {
    fn add(&mut self, text: String) {
        self.parts.push(text);
    }

    fn merge(&mut self, later: Self) {
        self.parts.extend(later.parts);
    }

    fn result(&self, separator: &str) -> String {
        self.parts.join(separator)
    }
}

#[derive(Default, Row)]
struct MostCommon {
    counts: BTreeMap<String, i64>,
}

/// The most frequent text, and of those the least. It is null if there are none.
#[export]
impl MostCommon {
    fn add(&mut self, text: &str) {
        match self.counts.get_mut(text) {
            Some(count) => *count += 1,
            None => _ = self.counts.insert(text.into(), 1),
        }
    }

    fn merge(&mut self, later: Self) {
        for (text, count) in later.counts {
            *self.counts.entry(text).or_default() += count;
        }
    }

    fn result(&self) -> Option<&str> {
        // Of equals, `max_by_key` gives the last.
        self.counts.iter().rev().max_by_key(|(_, count)| **count).map(|(text, _)| text.as_str())
    }
}

#[derive(Default, Row)]
struct Residues {
    /// Empty, or a bit for each value of a byte.
    bits: Vec<u8>,
}

/// How many different low bytes the values have.
#[export]
impl Residues {
    fn add(&mut self, v: i64) {
        let low = usize::from(v as u8);
        self.bits.resize(32, 0);
        self.bits[low / 8] |= 1 << (low % 8);
    }

    fn merge(&mut self, later: Self) {
        self.bits.resize(self.bits.len().max(later.bits.len()), 0);
        self.bits.iter_mut().zip(later.bits).for_each(|(bits, more)| *bits |= more);
    }

    fn result(&self) -> i64 {
        self.bits.iter().map(|bits| i64::from(bits.count_ones())).sum()
    }
}
