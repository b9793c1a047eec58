use wasmudf::export;

/// Euclid's algorithm.
#[export]
fn gcd32(mut a: i32, mut b: i32) -> i32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// Euclid's algorithm.
#[export]
fn gcd64(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// 64-bit FNV-1a.
#[export]
fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf29ce484222325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3))
}

/// The sum of a and b.
#[export]
fn add(a: i32, b: i32) -> i32 {
    a.wrapping_add(b)
}

/// Two times n.
#[export]
fn twice(n: i64) -> i64 {
    n.wrapping_mul(2)
}

/// n + 1.
#[export]
fn plus_one(n: i64) -> i64 {
    n + 1
}
