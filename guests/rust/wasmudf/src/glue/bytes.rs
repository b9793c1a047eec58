//! Fields that cross to the host as bytes, through functions that their struct names.

use crate::types::Binary;
use std::fmt::Display;

/// What such a function may return.
#[diagnostic::on_unimplemented(
    message = "this function must give `{T}`, or a Result of that whose error implements Display",
    label = "it gives `{Self}`"
)]
pub trait Converted<T> {
    /// The value, or the error's text.
    fn value(self) -> Result<T, String>;
}

#[diagnostic::do_not_recommend]
impl<T> Converted<T> for T {
    fn value(self) -> Result<T, String> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Display> Converted<T> for Result<T, E> {
    fn value(self) -> Result<T, String> {
        self.map_err(|error| error.to_string())
    }
}

/// Calls a field's `to_bytes`.
#[track_caller]
pub fn to_bytes<'a, T, R: Converted<Vec<u8>>>(name: &str, field: &'a T, convert: impl FnOnce(&'a T) -> R) -> Binary {
    match convert(field).value() {
        Ok(bytes) => bytes.into(),
        Err(error) => panic!("cannot write the field {name} as bytes: {error}"),
    }
}

/// Calls a field's `from_bytes`.
#[track_caller]
pub fn from_bytes<'a, T, R: Converted<T>>(name: &str, bytes: &'a Binary, convert: impl FnOnce(&'a [u8]) -> R) -> T {
    match convert(bytes).value() {
        Ok(field) => field,
        Err(error) => panic!("cannot read the field {name} from its bytes: {error}"),
    }
}
