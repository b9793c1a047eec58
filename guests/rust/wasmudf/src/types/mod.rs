//! How Rust types are declared, read, written and kept in state.

mod binary;
mod nested;
mod primitive;
mod shared;
mod text;
mod units;

pub use binary::Binary;
pub use text::Text;
pub use units::{Date, Decimal, Duration, Timestamp};

use crate::abi::ArrowArray;
use crate::builder::Builder;
use crate::field::Field;
use crate::slice::{Owner, Slice};

/// A Rust type that stands for an Arrow type. Use `#[derive(wasmudf::Row)]` to add a struct.
///
/// # Safety
/// Only this crate and its derive may implement it: `write` must build, and `open` expect, exactly
/// the array that `field` describes.
#[diagnostic::on_unimplemented(
    message = "wasmudf has no column type for `{Self}`",
    label = "unsupported type",
    note = "use bool, i8 to i64, u8 to u64, f32, f64, &str, String, Text, Binary, Date, Timestamp, Duration, Decimal, or an Option, Vec, slice, array or map of them",
    note = "for a struct of your own, add #[derive(wasmudf::Row)]"
)]
pub unsafe trait Type {
    /// The pointers that reading needs, found once per batch.
    #[doc(hidden)]
    type Cursor: Copy;
    /// The `T` of a `Column<T>` of these.
    #[doc(hidden)]
    type Plain: ?Sized;
    #[doc(hidden)]
    const NULLABLE: bool = false;
    /// True for `u8` alone, whose sequences are binary and not lists.
    #[doc(hidden)]
    const BYTE: bool = false;
    /// Whether a value's bytes are its bytes in an Arrow buffer, as for a [`Primitive`].
    #[doc(hidden)]
    const FIXED: bool = false;
    /// Whether it is a struct that is never null, whose fields can be key columns.
    #[doc(hidden)]
    const STRUCT: bool = false;

    #[doc(hidden)]
    fn field() -> Field;

    /// The array must be of this type.
    #[doc(hidden)]
    unsafe fn open(array: &ArrowArray) -> Self::Cursor;

    /// Appends the value, and gives about how many bytes it took.
    #[doc(hidden)]
    fn write(&self, to: &mut Builder) -> usize;

    /// Like `write`, for a struct's field. `row` must be what its `begin_row` has just given, and
    /// all of the field's rows must be written by the same type.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn write_field(&self, to: &mut Builder, _row: usize) -> usize {
        self.write(to)
    }

    /// Appends the value's encoding as state.
    #[doc(hidden)]
    fn encode(&self, to: &mut Vec<u8>);

    #[doc(hidden)]
    fn collect(values: impl Iterator<Item = Self>) -> Slice
    where
        Self: Sized,
    {
        Slice::build(&Self::field(), |to| values.for_each(|value| _ = value.write(to)))
    }
}

/// A type whose values can be read from memory that lives for `'a`.
#[diagnostic::on_unimplemented(
    message = "wasmudf cannot pass a `{Self}` to a function",
    label = "unsupported type",
    note = "use a number, bool, &str, a slice of numbers, or an owned type such as String or Vec",
    note = "for a struct of your own, add #[derive(wasmudf::Row)]"
)]
pub trait Read<'a>: Type + Sized {
    /// # Safety
    /// The cursor's array must have that row, and belong to `owner`.
    unsafe fn read(cursor: Self::Cursor, row: usize, owner: &'a Owner) -> Self;

    /// Takes a value off the front of encoded state.
    fn decode(from: &mut &'a [u8]) -> Self;
}

/// A [`Type`] that borrows nothing, so that it can outlive its batch.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must be a supported type that borrows nothing",
    note = "in iterators, rows and state, use Text or String for &str, and Vec for a slice",
    note = "for a struct of your own, add #[derive(wasmudf::Row)]"
)]
pub trait Owned: for<'a> Read<'a> {}

impl<T: for<'a> Read<'a>> Owned for T {}

/// A fixed-width [`Type`], whose column is a plain slice.
///
/// # Safety
/// Only this crate may implement it: the type must have the layout of its Arrow values.
pub unsafe trait Primitive: Owned + Type<Cursor = *const Self> + Copy + 'static {}

/// What a [`Column`](crate::Column) can hold: an [`Owned`] type, `str`, or a slice of a
/// [`Primitive`] type.
#[diagnostic::on_unimplemented(
    message = "a Column cannot hold `{Self}`",
    label = "unsupported type",
    note = "use a number, bool, str, a slice of numbers, or an owned type such as a Vec or a struct with #[derive(wasmudf::Row)]"
)]
pub trait Element: Type {
    /// One value: a reference for `str` and slices, and otherwise the type itself.
    type View<'a>: Read<'a, Cursor = Self::Cursor>;
}

#[diagnostic::do_not_recommend]
impl<T: Owned> Element for T {
    type View<'a> = T;
}

impl Element for str {
    type View<'a> = &'a str;
}

impl<T: Primitive> Element for [T] {
    type View<'a> = &'a [T];
}

/// A struct whose fields are columns. Use `#[derive(wasmudf::Row)]`.
///
/// # Safety
/// Only the derive may implement it: `Columns` must match the fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a row",
    label = "rows are needed here",
    note = "use a struct with #[derive(wasmudf::Row)]; its fields are the columns"
)]
pub unsafe trait Row: Type {
    /// A tuple with a [`Column`](crate::Column) for each field.
    type Columns;

    /// The slice must be of this type.
    #[doc(hidden)]
    unsafe fn split(rows: &Slice) -> Self::Columns;

    #[doc(hidden)]
    fn slices(columns: Self::Columns) -> Vec<Slice>;
}

#[inline]
pub(crate) fn take<'a>(from: &mut &'a [u8], len: usize) -> &'a [u8] {
    from.split_off(..len).expect("the host checks encoded state")
}

#[inline]
pub(crate) fn take_counted<'a>(from: &mut &'a [u8]) -> &'a [u8] {
    let len = u32::decode(from);
    take(from, len as usize)
}

/// The first item and the number of items of a row.
///
/// # Safety
/// The offsets must be those of an array with that row.
#[inline]
pub(crate) unsafe fn span(offsets: *const i32, row: usize) -> (usize, usize) {
    // SAFETY: there is one more offset than rows.
    let (start, end) = unsafe { (*offsets.add(row), *offsets.add(row + 1)) };
    (start as usize, (end - start) as usize)
}
