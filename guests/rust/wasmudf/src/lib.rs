//! Write wasmudf functions in Rust.
//!
//! Mark a function with [`export`], and its signature settles its eval type:
//!
//! ```
//! /// Says hello.
//! #[wasmudf::export]
//! fn greet(name: &str) -> String {
//!     format!("hello, {name}")
//! }
//! ```
//!
//! The crate also compiles natively, where exported functions are ordinary functions to test.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod abi;
#[cfg(feature = "arrow")]
mod arrow;
mod batch;
mod buffer;
mod builder;
mod column;
mod context;
mod field;
mod glue;
mod log;
mod rows;
mod slice;
mod state;
mod store;
mod types;

pub use batch::Batch;
pub use column::Column;
pub use context::Context;
pub use field::{Field, SchemaError};
pub use log::{Level, log};
pub use rows::{RowIter, Rows};
pub use state::{List, Map, Value};
pub use types::{Binary, Date, Decimal, Duration, Element, Owned, Primitive, Row, Text, Timestamp, Type};
pub use wasmudf_macros::{Row, State, export};

/// What the macros' output calls. It may change in any version.
#[doc(hidden)]
pub mod __private {
    pub use crate::abi::ArrowArray;
    pub use crate::builder::Builder;
    pub use crate::glue::*;
    pub use crate::slice::{Owner, Slice};
    pub use crate::state::{State, Variable};
    pub use crate::types::Read;
}
