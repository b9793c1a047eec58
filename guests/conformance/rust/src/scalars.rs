use wasmudf::{Column, export};

/// The greatest common divisor of a and b. It is 0 if both are.
#[export]
fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a.wrapping_rem(b));
    }
    a.wrapping_abs()
}

/// Divides a by b, rounding towards zero.
#[export]
fn safe_div(a: i64, b: i64) -> Result<i64, &'static str> {
    if b == 0 { Err("division by zero") } else { Ok(a.wrapping_div(b)) }
}

/// Says hello, even to someone with no name.
#[export]
fn greet(name: Option<&str>) -> String {
    ["hello, ", name.unwrap_or("stranger")].concat()
}

/// The sum of a and b, or null if either is null.
#[export]
fn add(a: Column<f64>, b: Column<f64>) -> Column<f64> {
    let sums: Column<f64> = a.values().iter().zip(b.values()).map(|(a, b)| a + b).collect();
    sums.with_nulls_of(&a).with_nulls_of(&b)
}

/// The sum of v so far, or null where v is null.
#[export]
fn running_total(v: impl Iterator<Item = Column<i64>>) -> impl Iterator<Item = Column<i64>> {
    let mut total = 0_i64;
    v.map(move |batch| {
        let totals = batch.values().iter().map(|x| {
            total = total.wrapping_add(*x); // A null is 0 here.
            total
        });
        totals.collect::<Column<i64>>().with_nulls_of(&batch)
    })
}
