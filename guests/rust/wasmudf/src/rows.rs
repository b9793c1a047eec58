//! A typed view of several columns.

use crate::slice::{Owner, Slice};
use crate::types::{Owned, Row};
use std::marker::PhantomData;
use std::ops::Range;

/// Rows of a struct `T`, stored by column: a whole group, or one batch of it.
///
/// Like a [`Column`](crate::Column), it is a view that costs nothing to clone.
pub struct Rows<T> {
    pub(crate) slice: Slice,
    of: PhantomData<fn(T) -> T>,
}

impl<T: Row> Rows<T> {
    /// # Safety
    /// The slice must be of type `T`.
    #[inline]
    pub(crate) unsafe fn new(slice: Slice) -> Self {
        Self { slice, of: PhantomData }
    }

    /// Joins a tuple of columns, one for each field. It panics if their lengths differ, or if a
    /// field that is no `Option` gets a null.
    #[track_caller]
    pub fn from_columns(columns: T::Columns) -> Self {
        let columns = T::slices(columns);
        let len = columns.first().map_or(0, |column| column.len);
        assert!(columns.iter().all(|column| column.len == len), "the columns differ in length");
        let field = T::field();
        // SAFETY: `Columns` has the fields' types, and the lengths agree.
        unsafe {
            let rows = Slice::join(len, &field.children, columns);
            if let Some(part) = rows.stray_null(&field) {
                panic!("the column for {:?} has a null: make that field an Option", part.name);
            }
            Self::new(rows)
        }
    }

    /// A tuple with a column for each field. It copies nothing.
    #[inline]
    pub fn columns(&self) -> T::Columns {
        // SAFETY: the slice is of type `T`.
        unsafe { T::split(&self.slice) }
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.slice.len
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Builds each row in turn.
    #[inline]
    pub fn iter(&self) -> RowIter<T>
    where
        T: Owned,
    {
        self.clone().into_iter()
    }
}

impl<T> Clone for Rows<T> {
    fn clone(&self) -> Self {
        Self { slice: self.slice.clone(), of: PhantomData }
    }
}

impl<T: Row> FromIterator<T> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        // SAFETY: `T` built the slice.
        unsafe { Self::new(T::collect(rows.into_iter())) }
    }
}

impl<T: Row + Owned> IntoIterator for Rows<T> {
    type Item = T;
    type IntoIter = RowIter<T>;

    #[inline]
    fn into_iter(self) -> RowIter<T> {
        // SAFETY: the slice is of type `T`.
        let cursor = unsafe { T::open(self.slice.array()) };
        let Slice { owner, start, len, .. } = self.slice;
        RowIter { owner, cursor, rows: start..start + len }
    }
}

impl<T: Row + Owned> IntoIterator for &Rows<T> {
    type Item = T;
    type IntoIter = RowIter<T>;

    #[inline]
    fn into_iter(self) -> RowIter<T> {
        self.iter()
    }
}

/// The iterator of [`Rows`].
pub struct RowIter<T: Owned> {
    owner: Owner,
    cursor: T::Cursor,
    rows: Range<usize>,
}

impl<T: Owned> Iterator for RowIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the row exists, and the cursor points into the owner.
        self.rows.next().map(|row| unsafe { T::read(self.cursor, row, &self.owner) })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl<T: Owned> ExactSizeIterator for RowIter<T> {}
