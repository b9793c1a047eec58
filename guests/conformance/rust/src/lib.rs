//! The Rust build of the functions that every SDK implements.

mod aggregates;
mod maps;
mod scalars;
mod stateful;
