use crate::Result;
use rust_decimal::Decimal;
use std::fs::{self, File};
use wasmudf::export;

/// Looks through every file of the side folder `rates`.
#[export]
fn in_euros(amount: &str, currency: &str) -> Result<Option<String>> {
    for entry in fs::read_dir("rates")? {
        for record in csv::Reader::from_reader(File::open(entry?.path())?).records() {
            let record = record?;
            if &record[0] == currency {
                return Ok(Some((amount.parse::<Decimal>()? * record[1].parse::<Decimal>()?).to_string()));
            }
        }
    }
    Ok(None)
}
