//! A guest whose functions fail some calls down.

use std::hint::black_box;

#[inline(never)]
fn inner(n: i64) -> i64 {
    black_box(vec![0u8; 8]).chunks(3 - n as usize).count() as i64
}

#[inline(never)]
fn outer(n: i64) -> i64 {
    black_box(inner(n)) + 1
}

/// Panics some calls down.
#[wasmudf::export]
fn nested(n: i64) -> i64 {
    outer(n) + 1
}

/// Panics at a line of the standard library, and is inlined into the SDK's loop.
#[wasmudf::export]
fn huge(n: i64) -> i64 {
    black_box(Vec::<u64>::with_capacity(n as usize)).len() as i64
}

#[inline(never)]
fn descend(n: i64) -> i64 {
    let frame = [1u8; 256];
    black_box(&frame);
    (if n > 0 { descend(n - 1) } else { 0 }) + black_box(&frame)[0] as i64
}

/// Takes n frames.
#[wasmudf::export]
fn deep(n: i64) -> i64 {
    descend(n)
}

/// Reads an address.
#[wasmudf::export]
fn wild(address: i64) -> i64 {
    unsafe { (address as usize as *const i64).read_volatile() }
}
