//! Shared bytes.

use super::shared::like_plain;
use super::{Read, Type, take_counted};
use crate::abi::ArrowArray;
use crate::builder::Builder;
use crate::field::Field;
use crate::slice::Owner;
use std::ops::Deref;
use std::rc::Rc;

/// Bytes that are read and cloned with no copy, for rows that cannot borrow a `&[u8]`.
///
/// It keeps its whole input batch in memory, so turn it into a `Vec<u8>` to keep it for long.
#[derive(Clone)]
pub struct Binary {
    bytes: *const [u8],
    _owner: Owner,
}

// SAFETY: it is the array of `[u8]`.
unsafe impl Type for Binary {
    type Cursor = <[u8] as Type>::Cursor;
    type Plain = [u8];

    fn field() -> Field {
        <[u8]>::field()
    }

    #[inline]
    unsafe fn open(array: &ArrowArray) -> Self::Cursor {
        // SAFETY: the Arrow type is the same.
        unsafe { <[u8]>::open(array) }
    }

    #[inline]
    fn write(&self, to: &mut Builder) -> usize {
        <[u8]>::write(self, to)
    }

    #[inline(always)]
    unsafe fn write_field(&self, to: &mut Builder, row: usize) -> usize {
        // SAFETY: the contract is the same.
        unsafe { to.set_bytes(row, self) };
        self.len() + 4
    }

    fn encode(&self, to: &mut Vec<u8>) {
        <[u8]>::encode(self, to);
    }
}

impl<'a> Read<'a> for Binary {
    #[inline]
    unsafe fn read(cursor: Self::Cursor, row: usize, owner: &'a Owner) -> Self {
        // SAFETY: the contract is the same.
        Self { bytes: unsafe { <&[u8]>::read(cursor, row, owner) }, _owner: owner.clone() }
    }

    fn decode(from: &mut &'a [u8]) -> Self {
        take_counted(from).into()
    }
}

impl Deref for Binary {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the owner keeps the bytes alive and unchanged.
        unsafe { &*self.bytes }
    }
}

impl From<Vec<u8>> for Binary {
    fn from(bytes: Vec<u8>) -> Self {
        let owner = Rc::new(bytes);
        Self { bytes: owner.as_slice(), _owner: owner }
    }
}

impl From<&[u8]> for Binary {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl Default for Binary {
    fn default() -> Self {
        Vec::new().into()
    }
}

like_plain!(Binary, [u8]);
