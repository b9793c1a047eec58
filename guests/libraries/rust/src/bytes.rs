use crate::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use std::io::read_to_string;
use wasmudf::export;

#[export]
fn sha256(text: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(text))
}

#[export]
fn blake3_hex(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}

#[export]
fn crc32(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

#[export]
fn gunzip(base64: &str) -> Result<String> {
    Ok(read_to_string(flate2::read::GzDecoder::new(&*BASE64_STANDARD.decode(base64)?))?)
}

#[export]
fn unzstd(base64: &str) -> Result<String> {
    Ok(String::from_utf8(zstd::decode_all(&*BASE64_STANDARD.decode(base64)?)?)?)
}

/// Whether many copies of the text shrink, and come back the same.
#[export]
fn zstd_round_trip(text: &str) -> Result<bool> {
    let plain = text.repeat(1000).into_bytes();
    let packed = zstd::encode_all(&*plain, 3)?;
    Ok(packed.len() < plain.len() / 10 && zstd::decode_all(&*packed)? == plain)
}
