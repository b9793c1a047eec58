//! Numbers, other fixed-width types, and bool.

use super::{Date, Decimal, Duration, Primitive, Read, Timestamp, Type, take};
use crate::abi::{ArrowArray, bit};
use crate::builder::Builder;
use crate::field::Field;
use crate::slice::{Owner, Slice};
use std::ptr::null;

macro_rules! primitives {
    ($([$($generics:tt)*] $ty:ty = $format:expr $(, $byte:ident)?;)*) => {$(
        // SAFETY: the type is a number, or a transparent wrapper of one, of the format's width.
        unsafe impl<$($generics)*> Primitive for $ty {}

        // SAFETY: values are written to, and read from, the one buffer that the format has.
        unsafe impl<$($generics)*> Type for $ty {
            type Cursor = *const Self;
            type Plain = Self;
            const FIXED: bool = true;
            $(const $byte: bool = true;)?

            fn field() -> Field {
                Field::new($format.as_ref(), Vec::new())
            }

            #[inline]
            unsafe fn open(array: &ArrowArray) -> *const Self {
                // SAFETY: a fixed-width array has a buffer of values.
                unsafe { array.buffer(1) }
            }

            #[inline]
            fn write(&self, to: &mut Builder) -> usize {
                to.push(*self);
                size_of::<Self>()
            }

            #[inline(always)]
            unsafe fn write_field(&self, to: &mut Builder, row: usize) -> usize {
                // SAFETY: the contract is the same.
                unsafe { to.set(row, *self) };
                size_of::<Self>()
            }

            #[inline]
            fn encode(&self, to: &mut Vec<u8>) {
                // SAFETY: a number has no padding.
                to.extend_from_slice(unsafe { std::slice::from_raw_parts((&raw const *self).cast(), size_of::<Self>()) });
            }

            #[inline]
            fn collect(values: impl Iterator<Item = Self>) -> Slice {
                let values: Vec<Self> = values.collect();
                // SAFETY: the vector is the buffer, and the slice keeps it.
                unsafe { Slice::assemble(values.len(), &[null(), values.as_ptr().cast()], Vec::new(), values) }
            }
        }

        impl<'a, $($generics)*> Read<'a> for $ty {
            #[inline]
            unsafe fn read(values: *const Self, row: usize, _: &'a Owner) -> Self {
                // SAFETY: the row exists, in an aligned buffer.
                unsafe { *values.add(row) }
            }

            #[inline]
            fn decode(from: &mut &'a [u8]) -> Self {
                // SAFETY: `take` gives enough bytes, and any bytes are a number.
                unsafe { take(from, size_of::<Self>()).as_ptr().cast::<Self>().read_unaligned() }
            }
        }
    )*};
}

primitives! {
    [] i8 = "c";
    [] i16 = "s";
    [] i32 = "i";
    [] i64 = "l";
    [] u8 = "C", BYTE;
    [] u16 = "S";
    [] u32 = "I";
    [] u64 = "L";
    [] f32 = "f";
    [] f64 = "g";
    [] Date = "tdD";
    [] Timestamp = "tsu:UTC";
    [] Duration = "tDu";
    [const P: u8, const S: i8] Decimal<P, S> = {
        const { assert!(P >= 1 && P <= 38, "a Decimal's precision must be from 1 to 38") };
        format!("d:{P},{S}")
    };
}

// SAFETY: values are written to, and read from, a buffer of bits.
unsafe impl Type for bool {
    type Cursor = *const u8;
    type Plain = Self;

    fn field() -> Field {
        Field::new("b", Vec::new())
    }

    #[inline]
    unsafe fn open(array: &ArrowArray) -> *const u8 {
        // SAFETY: a bool array has a buffer of bits.
        unsafe { array.buffer(1) }
    }

    #[inline]
    fn write(&self, to: &mut Builder) -> usize {
        to.push_bool(*self);
        1
    }

    #[inline(always)]
    unsafe fn write_field(&self, to: &mut Builder, row: usize) -> usize {
        // SAFETY: the contract is the same.
        unsafe { to.set_bool(row, *self) };
        1
    }

    fn encode(&self, to: &mut Vec<u8>) {
        to.push(u8::from(*self));
    }
}

impl<'a> Read<'a> for bool {
    #[inline]
    unsafe fn read(bits: *const u8, row: usize, _: &'a Owner) -> Self {
        // SAFETY: the row exists.
        unsafe { bit(bits, row) }
    }

    fn decode(from: &mut &'a [u8]) -> Self {
        u8::decode(from) != 0
    }
}
