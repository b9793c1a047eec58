//! Strings: borrowed, owned and shared.

use super::shared::like_plain;
use super::{Read, Type, span, take_counted};
use crate::abi::ArrowArray;
use crate::builder::Builder;
use crate::field::Field;
use crate::slice::Owner;
use std::borrow::Cow;
use std::rc::Rc;
use std::{fmt, ops::Deref};

/// A string that is read and cloned with no copy, for rows that cannot borrow a `&str`.
///
/// It keeps its whole input batch in memory, so turn it into a `String` to keep it for long.
#[derive(Clone)]
pub struct Text {
    text: *const str,
    _owner: Owner,
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        // SAFETY: only UTF-8 is written, as offsets and bytes, which is what is read.
        unsafe impl Type for $ty {
            type Cursor = (*const i32, *const u8);
            type Plain = str;

            fn field() -> Field {
                Field::new("u", Vec::new())
            }

            #[inline]
            unsafe fn open(array: &ArrowArray) -> Self::Cursor {
                // SAFETY: a string array has offsets and bytes.
                unsafe { (array.buffer(1), array.buffer(2)) }
            }

            #[inline]
            fn write(&self, to: &mut Builder) -> usize {
                to.push_bytes(self.as_bytes());
                self.len() + 4
            }

            #[inline(always)]
            unsafe fn write_field(&self, to: &mut Builder, row: usize) -> usize {
                // SAFETY: the contract is the same.
                unsafe { to.set_bytes(row, self.as_bytes()) };
                self.len() + 4
            }

            #[inline]
            fn encode(&self, to: &mut Vec<u8>) {
                self.as_bytes().encode(to);
            }
        }
    )*};
}

strings!(str, String, Text, Cow<'_, str>);

impl<'a> Read<'a> for &'a str {
    #[inline]
    unsafe fn read((offsets, bytes): Self::Cursor, row: usize, _: &'a Owner) -> Self {
        // SAFETY: the row exists and is UTF-8, and the owner keeps it for `'a`.
        unsafe {
            let (start, len) = span(offsets, row);
            std::str::from_utf8_unchecked(std::slice::from_raw_parts(bytes.add(start), len))
        }
    }

    fn decode(from: &mut &'a [u8]) -> Self {
        std::str::from_utf8(take_counted(from)).expect("the host checks encoded state")
    }
}

impl<'a> Read<'a> for String {
    #[inline]
    unsafe fn read(cursor: Self::Cursor, row: usize, owner: &'a Owner) -> Self {
        // SAFETY: the contract is the same.
        unsafe { <&str>::read(cursor, row, owner) }.into()
    }

    fn decode(from: &mut &'a [u8]) -> Self {
        <&str>::decode(from).into()
    }
}

impl<'a> Read<'a> for Text {
    #[inline]
    unsafe fn read(cursor: Self::Cursor, row: usize, owner: &'a Owner) -> Self {
        // SAFETY: the contract is the same.
        Self { text: unsafe { <&str>::read(cursor, row, owner) }, _owner: owner.clone() }
    }

    fn decode(from: &mut &'a [u8]) -> Self {
        <&str>::decode(from).into()
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        // SAFETY: the owner keeps the text alive and unchanged.
        unsafe { &*self.text }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        let owner = Rc::new(text);
        Self { text: owner.as_str(), _owner: owner }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl Default for Text {
    fn default() -> Self {
        String::new().into()
    }
}

like_plain!(Text, str);

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}
