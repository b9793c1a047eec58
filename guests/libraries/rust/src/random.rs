use ahash::AHashSet;
use uuid::Uuid;
use wasmudf::export;

/// How many of `n` new UUIDs are distinct, and of version 4.
#[export]
fn distinct_uuids(n: u32) -> u64 {
    (0..n).map(|_| Uuid::new_v4()).filter(|id| id.get_version_num() == 4).collect::<AHashSet<_>>().len() as u64
}

/// How many faces a die shows in `n` throws.
#[export]
fn faces(n: u32) -> u64 {
    (0..n).map(|_| rand::random_range(1..=6)).collect::<AHashSet<u8>>().len() as u64
}
