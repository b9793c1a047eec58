//! The Rust build of the functions that every SDK implements.

mod aggregates;
mod maps;
mod mergeable;
mod scalars;
mod stateful;
