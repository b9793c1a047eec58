//! Calls widely used crates, with their default features. Each case says where its answer is from.

mod bytes;
mod dates;
mod files;
mod geometry;
mod parsers;
mod random;
mod text;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
