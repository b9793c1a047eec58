//! A guest for what the conformance cases leave out. Its golden cases run it in the sandbox.
#![forbid(unsafe_code)]

mod batches;
mod failures;
mod mergeable;
mod stateful;
mod system;
#[path = "../../template/src/lib.rs"]
mod template;
mod values;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/rust.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/mergeable.md")]
struct MergeableGuide;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/side-files.md")]
struct SideFilesGuide;
