//! What the code that `export` writes runs on. It also compiles natively, so that `cargo check`
//! finds a bad signature, but only a WebAssembly build has a host to call it.

mod blocks;
mod bytes;
mod call;
mod exports;
mod item;
mod manifest;
mod mergeable;
mod output;
mod scalar;
mod stream;

pub use bytes::{from_bytes, to_bytes};
pub(crate) use call::place;
pub use call::{Call, Request};
pub use exports::register;
pub use item::{Input, Item};
pub use manifest::{Function, IntoSchema};
pub use mergeable::{add_to_each, add_to_one, message};
pub use output::Piece;
pub use stream::{Groups, Ungrouped};
