//! The Rust guest of the benchmarks.

mod groups;
mod rows;
mod scalars;
