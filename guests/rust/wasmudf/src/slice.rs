//! Untyped rows of an array: what columns, rows and batches are views of.

use crate::abi::{ArrowArray, Validity};
use crate::builder::Builder;
use crate::field::{Field, Layout, SchemaError};
use crate::types::{Read, span};
use std::any::Any;
use std::ops::Range;
use std::ptr::null;
use std::rc::Rc;

/// Keeps an array's memory alive and unchanged. An input block is reused only once nothing else
/// holds its owner.
pub type Owner = Rc<dyn Any>;

/// A range of rows of a valid array. The array and all below it have offset 0 and aligned buffers.
#[derive(Clone)]
pub struct Slice {
    pub(crate) owner: Owner,
    pub(crate) array: *const ArrowArray,
    pub(crate) start: usize,
    pub(crate) len: usize,
}

/// An array whose buffers and children belong to `_keep`.
struct Assembled<K> {
    raw: ArrowArray,
    buffers: [*const u8; 2],
    children: Vec<*const ArrowArray>,
    _keep: K,
}

impl Slice {
    pub(crate) fn build(field: &Field, write: impl FnOnce(&mut Builder)) -> Self {
        let mut owner = Rc::new(Builder::new(field));
        let builder = Rc::get_mut(&mut owner).expect("the builder is new");
        write(builder);
        let len = builder.len();
        let array = std::ptr::from_ref(builder.finish());
        Self { owner, array, start: 0, len }
    }

    /// Makes an array with no copy.
    ///
    /// # Safety
    /// The buffers and children must hold `len` rows, in heap memory that `keep` owns.
    pub(crate) unsafe fn assemble<K: 'static>(
        len: usize,
        buffers: &[*const u8],
        children: Vec<*const ArrowArray>,
        keep: K,
    ) -> Self {
        let mut owner = Rc::new(Assembled { raw: ArrowArray::EMPTY, buffers: [null(); 2], children, _keep: keep });
        let node = Rc::get_mut(&mut owner).expect("the array is new");
        node.buffers[..buffers.len()].copy_from_slice(buffers);
        node.raw = ArrowArray {
            length: len as i64,
            null_count: if buffers[0].is_null() { 0 } else { -1 },
            n_buffers: buffers.len() as i64,
            n_children: node.children.len() as i64,
            buffers: node.buffers.as_ptr(),
            children: node.children.as_ptr(),
            ..ArrowArray::EMPTY
        };
        let array = &raw const node.raw;
        Self { owner, array, start: 0, len }
    }

    /// Makes a struct of columns, copying only those that are part of a longer array.
    ///
    /// # Safety
    /// Each column must have `len` rows of its field's type.
    pub(crate) unsafe fn join(len: usize, fields: &[Field], mut columns: Vec<Slice>) -> Self {
        for (column, field) in columns.iter_mut().zip(fields) {
            if column.array().length != len as i64 {
                *column = Self::build(field, |copy| {
                    // SAFETY: the column has the field's type and these rows.
                    unsafe { copy.append(column.array(), column.start, len) };
                });
            }
        }
        let children = columns.iter().map(|column| column.array).collect();
        // SAFETY: the columns own the children, which now start at their first row.
        unsafe { Self::assemble(len, &[null()], children, columns) }
    }

    /// Checks that a column which the host has not cast can be read as `wanted`.
    ///
    /// # Safety
    /// The slice must be of the type `field`.
    pub(crate) unsafe fn expect_type(&self, field: &Field, wanted: &Field) -> Result<(), SchemaError> {
        let name = &field.name;
        if !field.same_type(wanted) {
            return Err(SchemaError(format!("column {name:?} is {}, not {}", field.spelling(), wanted.spelling())));
        }
        // SAFETY: the types agree.
        unsafe { self.stray_null(wanted) }.map_or(Ok(()), |part| {
            Err(SchemaError(format!("column {name:?} has a null for {:?}: make that an Option", part.name)))
        })
    }

    /// A field or item of `field` that is not nullable but has a null, which would read as zero.
    ///
    /// # Safety
    /// The slice must be of that type, apart from nullability.
    pub(crate) unsafe fn stray_null<'f>(&self, field: &'f Field) -> Option<&'f Field> {
        // SAFETY: the array has the type and the rows.
        unsafe { stray_null(self.array(), field, self.start..self.start + self.len) }
    }

    #[inline]
    pub(crate) fn array(&self) -> &ArrowArray {
        // SAFETY: the owner keeps the array alive.
        unsafe { &*self.array }
    }

    /// The indices of the rows, for a reader.
    #[inline]
    pub fn rows(&self) -> Range<usize> {
        0..self.len
    }

    #[inline]
    pub(crate) fn narrow(&self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.len, "rows {rows:?} of {}", self.len);
        Self { start: self.start + rows.start, len: rows.len(), ..self.clone() }
    }

    /// # Safety
    /// This must be a struct with that child.
    #[inline]
    pub unsafe fn child(&self, index: usize) -> Self {
        // SAFETY: the child exists, and has its parent's rows and owner.
        Self { array: unsafe { self.array().child(index) }, ..self.clone() }
    }

    /// # Safety
    /// This must be a struct whose child `index` has the type `T`.
    #[inline]
    pub unsafe fn reader<'a, T: Read<'a>>(&'a self, index: usize) -> Reader<'a, T> {
        // SAFETY: the caller vouches for the child and its type.
        let (cursor, validity) = unsafe {
            let array = self.array().child(index);
            (T::open(array), array.validity())
        };
        Reader { cursor, validity, start: self.start, owner: &self.owner }
    }
}

/// # Safety
/// The array must be of the field's type, and have those rows.
unsafe fn stray_null<'f>(array: &ArrowArray, field: &'f Field, rows: Range<usize>) -> Option<&'f Field> {
    if field.children.is_empty() || rows.is_empty() {
        return None;
    }
    let (layout, validity) = (field.layout(), array.validity());
    // SAFETY: the array has the layout's offsets and children, and they have the rows' parts.
    unsafe {
        let below = |rows: Range<usize>| {
            let parts = match layout {
                Layout::Nested(each) => rows.start * each..rows.end * each,
                _ => {
                    let (last, len) = span(array.buffer(1), rows.end - 1);
                    span(array.buffer(1), rows.start).0..last + len
                }
            };
            field.children.iter().enumerate().find_map(|(index, part)| {
                let child = array.child(index);
                let validity = child.validity();
                if !part.nullable && !validity.all_valid() && parts.clone().any(|row| validity.is_null(row)) {
                    return Some(part);
                }
                stray_null(child, part, parts.clone())
            })
        };
        if validity.all_valid() {
            return below(rows);
        }
        // What is behind a null is never read.
        rows.filter(|&row| !validity.is_null(row)).find_map(|row| below(row..row + 1))
    }
}

/// Reads one column as an argument, with its pointers in registers.
pub struct Reader<'a, T: Read<'a>> {
    cursor: T::Cursor,
    validity: Validity,
    start: usize,
    owner: &'a Owner,
}

impl<'a, T: Read<'a>> Clone for Reader<'a, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: Read<'a>> Copy for Reader<'a, T> {}

impl<'a, T: Read<'a>> Reader<'a, T> {
    /// Whether `T` can hold every row.
    #[inline]
    pub fn takes_all(self) -> bool {
        T::NULLABLE || self.validity.all_valid()
    }

    /// Whether `T` can hold a row.
    ///
    /// # Safety
    /// The slice must have that row.
    #[inline]
    pub unsafe fn takes(self, row: usize) -> bool {
        // SAFETY: the row exists.
        T::NULLABLE || unsafe { !self.validity.is_null(self.start + row) }
    }

    /// # Safety
    /// The slice must have that row.
    #[inline]
    pub unsafe fn get(self, row: usize) -> T {
        // SAFETY: the row exists, and the cursor points into the owner.
        unsafe { T::read(self.cursor, self.start + row, self.owner) }
    }

    /// Gives `None` for a null that `T` cannot hold.
    ///
    /// # Safety
    /// The slice must have that row.
    #[inline]
    pub unsafe fn argument(self, row: usize) -> Option<T> {
        // SAFETY: the row exists.
        unsafe { self.takes(row).then(|| self.get(row)) }
    }
}
