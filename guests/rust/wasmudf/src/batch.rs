//! Rows whose schema is known only at run time.

use crate::column::Column;
use crate::field::{Field, SchemaError};
use crate::rows::Rows;
use crate::slice::Slice;
use crate::types::{Element, Row};
use std::ops::Range;
use std::rc::Rc;

/// Columns of any names and types. It is a view that costs nothing to clone.
///
/// A function that gives batches names its schema with `#[wasmudf::export(schema = FUNCTION)]`.
#[derive(Clone)]
pub struct Batch {
    /// A struct of the type `schema`.
    pub(crate) slice: Slice,
    pub(crate) schema: Rc<Field>,
}

impl Batch {
    /// A batch of `len` rows that has no columns yet.
    pub fn new(len: usize) -> Self {
        // SAFETY: there are no columns to disagree.
        unsafe { Self::join(len, Vec::new(), Vec::new()) }
    }

    /// # Safety
    /// Each column must have `len` rows of its field's type.
    unsafe fn join(len: usize, fields: Vec<Field>, columns: Vec<Slice>) -> Self {
        // SAFETY: the contract is the same.
        let slice = unsafe { Slice::join(len, &fields, columns) };
        Self { slice, schema: Rc::new(Field::record(fields)) }
    }

    /// The columns' names and types.
    pub fn schema(&self) -> &[Field] {
        &self.schema.children
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.slice.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Some of the rows. It panics if they are out of range.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { slice: self.slice.narrow(rows), schema: self.schema.clone() }
    }

    /// The column of that name, which must have exactly the type `T`: a struct has the same fields
    /// in the same order, and a field or item that is no `Option` has no null.
    pub fn column<T: Element + ?Sized>(&self, name: &str) -> Result<Column<T>, SchemaError> {
        let index = self.position(name).ok_or_else(|| SchemaError(format!("there is no column {name:?}")))?;
        // SAFETY: the child exists and is of its field's type, which is checked to be `T`.
        unsafe {
            let column = self.slice.child(index);
            column.expect_type(&self.schema()[index], &T::field())?;
            Ok(Column::from_slice(column))
        }
    }

    /// Puts a column in the place of the one with that name, or else at the end.
    pub fn with_column<T: Element + ?Sized>(&self, name: &str, column: Column<T>) -> Result<Self, SchemaError> {
        if column.len() != self.len() {
            return Err(SchemaError(format!("column {name:?} has {} rows, not {}", column.len(), self.len())));
        }
        let mut fields = self.schema().to_vec();
        // SAFETY: there is a child for each field.
        let mut columns: Vec<_> = (0..fields.len()).map(|i| unsafe { self.slice.child(i) }).collect();
        let place = self.position(name).map_or(fields.len()..fields.len(), |i| i..i + 1);
        fields.splice(place.clone(), [Field::of::<T>(name).or_null()]);
        columns.splice(place, [column.slice]);
        // SAFETY: fields and columns are in step, and the lengths agree.
        Ok(unsafe { Self::join(self.len(), fields, columns) })
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.schema().iter().position(|field| field.name == name)
    }
}

impl<T: Row> From<Rows<T>> for Batch {
    fn from(rows: Rows<T>) -> Self {
        Self { slice: rows.slice, schema: Rc::new(T::field()) }
    }
}
