//! What a function can take from a stream: values, rows, views, and tuples of them.

use crate::abi::{ArrowArray, Validity};
use crate::field::Field;
use crate::slice::{Owner, Slice};
use crate::types::{Element, Owned, Row, Type};
use crate::{Batch, Column, Rows};
use std::ops::Range;
use std::rc::Rc;

/// The batch that a stream is at.
pub struct Source<'c> {
    pub(super) owner: Owner,
    pub(super) schema: &'c Rc<Field>,
}

impl Source<'_> {
    #[inline]
    fn slice(&self, array: *const ArrowArray, rows: Range<usize>) -> Slice {
        Slice { owner: self.owner.clone(), array, start: rows.start, len: rows.end - rows.start }
    }
}

/// An item of an iterator parameter, or a whole group.
#[diagnostic::on_unimplemented(
    message = "wasmudf cannot pass `{Self}` to a function as columns or items",
    label = "unsupported type",
    note = "use numbers, bool, str in a Column, Text, String, Binary, Date, Timestamp, Duration, Decimal, or a Vec or map of them",
    note = "an item may outlive its batch: use Text or String for &str, and Vec for a slice",
    note = "for a struct of your own, add #[derive(wasmudf::Row)]"
)]
pub trait Item: Sized {
    /// The pointers that reading needs, found once per batch.
    type Cursor: Copy;
    /// Whether it is a view of all the rows at hand, and not one row.
    const VIEW: bool;

    /// The type as the manifest declares it. A tuple is a struct of its parts.
    fn field() -> Field;

    /// # Safety
    /// The array must be of the type `field()`.
    unsafe fn open(array: &ArrowArray) -> Self::Cursor;

    /// Gives `None` for a null that the type cannot hold.
    ///
    /// # Safety
    /// The cursor's array must have the rows, and belong to the source.
    unsafe fn get(cursor: Self::Cursor, rows: Range<usize>, source: &Source) -> Option<Self>;
}

/// An item whose columns are matched by name.
#[diagnostic::on_unimplemented(
    message = "a function of this shape takes rows, and `{Self}` is not one",
    label = "rows are needed here",
    note = "take a struct with #[derive(wasmudf::Row)] that borrows nothing, a Rows or a Batch",
    note = "a function that gives one value for each row takes and gives iterators of Column"
)]
pub trait Input: Item {}

#[diagnostic::do_not_recommend]
impl<T: Row + Owned> Input for T {}
impl<T: Row> Input for Rows<T> {}
impl Input for Batch {}

#[diagnostic::do_not_recommend]
impl<T: Owned> Item for T {
    type Cursor = (Validity, <T as Type>::Cursor);
    const VIEW: bool = false;

    fn field() -> Field {
        <T as Type>::field()
    }

    #[inline]
    unsafe fn open(array: &ArrowArray) -> Self::Cursor {
        // SAFETY: the contract is the same.
        (array.validity(), unsafe { <T as Type>::open(array) })
    }

    #[inline(always)]
    unsafe fn get((validity, values): Self::Cursor, rows: Range<usize>, source: &Source) -> Option<Self> {
        // SAFETY: the row exists, and the cursor points into the owner.
        unsafe { (T::NULLABLE || !validity.is_null(rows.start)).then(|| T::read(values, rows.start, &source.owner)) }
    }
}

macro_rules! views {
    ($([$($generics:tt)*] $ty:ty = $field:expr, |$slice:ident, $source:ident| $view:expr;)*) => {$(
        impl<$($generics)*> Item for $ty {
            type Cursor = *const ArrowArray;
            const VIEW: bool = true;

            fn field() -> Field {
                $field
            }

            #[inline]
            unsafe fn open(array: &ArrowArray) -> Self::Cursor {
                array
            }

            #[inline]
            unsafe fn get(array: Self::Cursor, rows: Range<usize>, $source: &Source) -> Option<Self> {
                let $slice = $source.slice(array, rows);
                Some($view)
            }
        }
    )*};
}

views! {
    // SAFETY: the array is of the declared type.
    [T: Element + ?Sized] Column<T> = T::field().or_null(), |slice, source| unsafe { Column::from_slice(slice) };
    // SAFETY: the array is of the declared type.
    [T: Row] Rows<T> = <T as Type>::field(), |slice, source| unsafe { Rows::new(slice) };
    [] Batch = Field::new("*", Vec::new()), |slice, source| Batch { slice, schema: source.schema.clone() };
    // For glue that declares the columns itself.
    [] Slice = Field::record(Vec::new()), |slice, source| slice;
}

/// Implements `Item` for the tuple of each prefix of the list.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        tuples!(@one $($done)* $name $index);
        tuples!([$($done)* $name $index] $($rest)*);
    };
    (@one $($name:ident $index:tt)*) => {
        impl<$($name: Item),*> Item for ($($name,)*) {
            type Cursor = ($($name::Cursor,)*);
            const VIEW: bool = {
                assert!(true $(&& $name::VIEW == A::VIEW)*, "make every part of the tuple a Column, or none");
                A::VIEW
            };

            fn field() -> Field {
                Field::record(vec![$($name::field()),*])
            }

            #[inline]
            unsafe fn open(array: &ArrowArray) -> Self::Cursor {
                // SAFETY: the array has a child for each part.
                unsafe { ($($name::open(array.child($index)),)*) }
            }

            #[inline(always)]
            unsafe fn get(cursor: Self::Cursor, rows: Range<usize>, source: &Source) -> Option<Self> {
                // SAFETY: the children have their parent's rows and owner.
                unsafe { Some(($($name::get(cursor.$index, rows.clone(), source)?,)*)) }
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
