//! A typed view of one column.

use crate::slice::Slice;
use crate::types::{Element, Primitive, Read, Type};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

/// Values of one type, any of which may be null.
///
/// An argument is a view of the input batch, which stays in memory while any view of it does.
/// Cloning and slicing copy nothing. `Column<str>` and `Column<[u8]>` lend their values.
///
/// Make one from values or from options, with `collect` or `from`:
///
/// ```
/// let v = wasmudf::Column::<f64>::from([Some(1.5), None]);
/// assert_eq!(v.values(), [1.5, 0.0]);
/// assert_eq!(v.get(1), None);
/// ```
pub struct Column<T: ?Sized> {
    pub(crate) slice: Slice,
    of: PhantomData<fn(&T) -> &T>,
}

impl<T: ?Sized> Column<T> {
    /// # Safety
    /// The slice must be of type `T`.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_slice(slice: Slice) -> Self {
        Self { slice, of: PhantomData }
    }

    #[doc(hidden)]
    pub fn into_slice(self) -> Slice {
        self.slice
    }

    /// The number of rows, nulls included.
    #[inline]
    pub fn len(&self) -> usize {
        self.slice.len
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a row is null. It panics if there is no such row.
    #[inline]
    #[track_caller]
    pub fn is_null(&self, row: usize) -> bool {
        assert!(row < self.len(), "no row {row} in a column of {}", self.len());
        // SAFETY: the row exists.
        unsafe { self.slice.array().validity().is_null(self.slice.start + row) }
    }

    /// The number of nulls. It takes no time if the batch has none.
    #[inline]
    pub fn null_count(&self) -> usize {
        if self.slice.array().validity().all_valid() {
            return 0;
        }
        self.slice.rows().filter(|&row| self.is_null(row)).count()
    }

    /// Some of the rows. It panics if they are out of range.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { slice: self.slice.narrow(rows), of: PhantomData }
    }
}

impl<T: Element + ?Sized> Column<T> {
    /// A row's value, or `None` for null. It panics if there is no such row.
    #[inline]
    #[track_caller]
    pub fn get(&self, row: usize) -> Option<T::View<'_>> {
        let Slice { owner, start, .. } = &self.slice;
        // SAFETY: the array is of type `T`, and `is_null` has checked the row.
        (!self.is_null(row)).then(|| unsafe { Read::read(T::open(self.slice.array()), start + row, owner) })
    }

    /// Every row, with `None` for null.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<T::View<'_>>> + DoubleEndedIterator {
        let Slice { owner, start, len, .. } = &self.slice;
        // SAFETY: the array is of type `T`.
        let cursor = unsafe { <Option<T::View<'_>>>::open(self.slice.array()) };
        // SAFETY: the rows are the slice's.
        (*start..start + len).map(move |row| unsafe { Read::read(cursor, row, owner) })
    }

    /// The values that are not null.
    #[inline]
    pub fn non_null(&self) -> impl DoubleEndedIterator<Item = T::View<'_>> {
        self.iter().flatten()
    }
}

impl<T: Primitive> Column<T> {
    /// Every row's value, for loops that vectorise. In an argument, a null's value is 0.
    #[inline]
    pub fn values(&self) -> &[T] {
        // SAFETY: the buffer is aligned, holds the slice's rows, and lives as long as `self`.
        unsafe { std::slice::from_raw_parts(T::open(self.slice.array()).add(self.slice.start), self.len()) }
    }

    /// The same values, but null also wherever `other` is. It panics if the lengths differ.
    #[track_caller]
    pub fn with_nulls_of<U: ?Sized>(self, other: &Column<U>) -> Self {
        assert_eq!(self.len(), other.len(), "the columns differ in length");
        if other.slice.array().validity().all_valid() {
            return self;
        }
        let mut valid = vec![0xff_u8; self.len().div_ceil(8)];
        clear_nulls(&mut valid, &self.slice);
        clear_nulls(&mut valid, &other.slice);
        let buffers = [valid.as_ptr(), self.values().as_ptr().cast()];
        // SAFETY: both buffers cover the rows, and the new slice keeps their owners.
        unsafe { Self::from_slice(Slice::assemble(self.len(), &buffers, Vec::new(), (valid, self.slice))) }
    }
}

/// Clears the bit in `valid` of each null of `column`. `valid` has just enough bytes for its rows.
fn clear_nulls(valid: &mut [u8], column: &Slice) {
    let validity = column.array().validity();
    if validity.all_valid() {
        return;
    }
    // SAFETY: the bitmap covers the slice's rows.
    let bits = unsafe { std::slice::from_raw_parts(validity.0, (column.start + column.len).div_ceil(8)) };
    let (bits, shift) = (&bits[column.start / 8..], column.start % 8);
    for (i, byte) in valid.iter_mut().enumerate() {
        *byte &= (u16::from_le_bytes([bits[i], bits.get(i + 1).copied().unwrap_or(0)]) >> shift) as u8;
    }
}

impl<T: ?Sized, V: Type<Plain = T>> FromIterator<V> for Column<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        // SAFETY: a type and its `Plain` have the same Arrow type.
        unsafe { Self::from_slice(V::collect(values.into_iter())) }
    }
}

impl<T: ?Sized, V: Type<Plain = T>> From<Vec<V>> for Column<T> {
    fn from(values: Vec<V>) -> Self {
        values.into_iter().collect()
    }
}

impl<T: ?Sized, V: Type<Plain = T>, const N: usize> From<[V; N]> for Column<T> {
    fn from(values: [V; N]) -> Self {
        values.into_iter().collect()
    }
}

impl<T: ?Sized, V: Type<Plain = T>> From<&[V]> for Column<T> {
    fn from(values: &[V]) -> Self {
        values.iter().collect()
    }
}

impl<T: ?Sized> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self { slice: self.slice.clone(), of: PhantomData }
    }
}

impl<T: Element + ?Sized> fmt::Debug for Column<T>
where
    for<'a> T::View<'a>: fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
