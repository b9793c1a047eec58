//! The Rust guest of the benchmarks.

mod groups;
mod mergeable;
mod rows;
mod scalars;
