//! Conversions to and from arrow-rs. Each copies the rows once: an arrow-rs array may cross threads,
//! which a view of a batch may not, and may have offsets, which a view's array may not.

use crate::abi::{ArrowArray, ArrowSchema};
use crate::builder::Builder;
use crate::field::{Field, SchemaError};
use crate::slice::Slice;
use crate::types::Element;
use crate::{Batch, Column};
use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi, to_ffi};
use arrow_array::{Array, ArrayRef, RecordBatch, StructArray, make_array};
use std::rc::Rc;

impl<T: Element + ?Sized> Column<T> {
    /// A copy of the column as an arrow-rs array.
    pub fn to_arrow(&self) -> ArrayRef {
        // SAFETY: the slice is of type `T`.
        unsafe { export(&self.slice, &T::field()) }
    }

    /// A copy of an arrow-rs array, which must have exactly the type `T`.
    pub fn from_arrow(array: &dyn Array) -> Result<Self, SchemaError> {
        let (slice, field) = import(array)?;
        // SAFETY: the slice is of the field's type, which is checked to be `T`.
        unsafe {
            slice.expect_type(&field.with_name("array"), &T::field())?;
            Ok(Self::from_slice(slice))
        }
    }
}

impl Batch {
    /// A copy of the batch as an arrow-rs record batch.
    pub fn to_arrow(&self) -> RecordBatch {
        // SAFETY: the slice is of the schema's type.
        unsafe { export(&self.slice, &self.schema) }.as_struct().into()
    }

    /// A copy of an arrow-rs record batch. It fails on a type that a guest cannot give, such as a
    /// dictionary, a view or one with large offsets.
    pub fn from_arrow(batch: &RecordBatch) -> Result<Self, SchemaError> {
        let (slice, schema) = import(&StructArray::from(batch.clone()))?;
        Ok(Self { slice, schema: Rc::new(schema) })
    }
}

/// # Safety
/// The slice must be of the field's type.
unsafe fn export(rows: &Slice, field: &Field) -> ArrayRef {
    unsafe extern "C" fn release(array: *mut ArrowArray) {
        // SAFETY: arrow-rs releases an array once, and its private data is the builder below.
        unsafe {
            drop(Box::from_raw((*array).private_data.cast::<Builder>()));
            (*array).release = None;
        }
    }
    let (builder, schema) = (Box::into_raw(Box::new(Builder::new(field))), field.export());
    // SAFETY: both sides' structs are those of the C Data Interface. The array owns the builder,
    // which shares nothing, so any thread may free it.
    let data = unsafe {
        (*builder).append(rows.array(), rows.start, rows.len);
        let array = ArrowArray { release: Some(release), private_data: builder.cast(), ..*(*builder).finish() };
        let array = std::mem::transmute::<ArrowArray, FFI_ArrowArray>(array);
        from_ffi(array, &*(&raw const schema.raw).cast::<FFI_ArrowSchema>())
    };
    make_array(data.expect("arrow-rs knows every type that a guest does"))
}

fn import(array: &dyn Array) -> Result<(Slice, Field), SchemaError> {
    fn is_known(field: &Field) -> bool {
        field.known_layout().is_some() && field.children.iter().all(is_known)
    }
    let (raw, schema) = to_ffi(&array.to_data()).map_err(|error| SchemaError(error.to_string()))?;
    // SAFETY: both sides' structs are those of the C Data Interface.
    let field = unsafe { Field::import(&*(&raw const schema).cast::<ArrowSchema>()) };
    if !is_known(&field) {
        let kind = array.data_type();
        return Err(SchemaError(format!("wasmudf has no column type for {kind}: cast it to a plain type")));
    }
    // SAFETY: as above, and the array is of the field's type.
    let slice = Slice::build(&field, |to| _ = unsafe { to.append(&*(&raw const raw).cast(), 0, array.len()) });
    Ok((slice, field))
}
