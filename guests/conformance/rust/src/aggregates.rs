use wasmudf::{Column, export};

/// The mean of the values that are not null, or null if there are none.
#[export]
fn mean(v: Column<f64>) -> Option<f64> {
    let count = v.len() - v.null_count();
    (count > 0).then(|| v.values().iter().fold(0.0, |sum, x| sum + x) / count as f64) // A null is 0 here.
}

/// The middle of the values that are not null, or null if there are none.
#[export]
fn median(v: Column<f64>) -> Option<f64> {
    let mut sorted: Vec<f64> = v.non_null().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let half = sorted.len() / 2;
    let upper = *sorted.get(half)?;
    Some(if sorted.len() % 2 == 1 { upper } else { (sorted[half - 1] + upper) / 2.0 })
}

/// The sum of the values that are not null.
#[export]
fn total(v: impl Iterator<Item = Column<i64>>) -> i64 {
    v.fold(0, |sum, batch| batch.values().iter().fold(sum, |sum, x| sum.wrapping_add(*x)))
}

/// The value of the first row.
#[export]
fn first(mut v: impl Iterator<Item = Option<i64>>) -> Option<i64> {
    v.next().flatten()
}

/// The mean of v, weighted by w, over the rows that have both. It is 0 unless the weights add up to
/// more than 0.
#[export(args = "v, w")]
fn weighted_mean(batches: impl Iterator<Item = (Column<f64>, Column<f64>)>) -> f64 {
    let (mut sum, mut weight) = (0.0, 0.0);
    for (v, w) in batches {
        for (v, w) in v.iter().zip(w.iter()).filter_map(|(v, w)| v.zip(w)) {
            sum += v * w;
            weight += w;
        }
    }
    if weight > 0.0 { sum / weight } else { 0.0 }
}
