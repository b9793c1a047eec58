//! Result rows that wait to be emitted.

use super::call::{Call, place};
use crate::abi::{self, ArrowArray, BindRequest, Bytes, Emit, RowError};
use crate::builder::Builder;
use crate::field::Field;
use crate::slice::Slice;
use crate::types::{Element, Row, Type};
use crate::{Batch, Column, Rows};
use std::fmt::Display;

/// With fewer rows, a copy into the waiting output costs less than an emit of their own.
const WORTH_AN_EMIT: usize = 256;

pub(super) struct Output {
    pub builder: Builder,
    /// While a loop writes into reserved room and counts nothing, the place of its first row.
    pub uncounted_from: Option<i64>,
    field: Field,
    /// Whether rows need parents, and the parent of those to come.
    parent: Option<u32>,
    parents: Vec<u32>,
    errors: Vec<(u32, String)>,
    bytes: usize,
    max_rows: usize,
    max_bytes: usize,
}

impl Output {
    pub fn new(field: Field, request: &BindRequest) -> Self {
        Self {
            builder: Builder::new(&field),
            uncounted_from: None,
            field,
            parent: None,
            parents: Vec::new(),
            errors: Vec::new(),
            bytes: 0,
            max_rows: request.batch_rows as usize,
            max_bytes: request.batch_bytes as usize,
        }
    }

    /// Gives the parent so far to the rows so far, and `row` to those that follow.
    #[inline]
    pub fn set_parent(&mut self, row: u32) {
        if let Some(parent) = self.parent.replace(row) {
            self.parents.resize(self.builder.len(), parent);
        }
    }

    /// Emits the waiting rows, and gives the host's answer.
    pub fn emit_waiting(&mut self) -> u32 {
        if let Some(first) = self.uncounted_from.take() {
            self.builder.commit((place() - first) as usize); // The row at `place` has panicked.
        }
        if self.builder.len() == 0 {
            return 0;
        }
        if let Some(parent) = self.parent {
            self.set_parent(parent);
        }
        let message = |text: &str| Bytes { ptr: text.as_ptr(), len: text.len() };
        let errors: Vec<_> =
            self.errors.iter().map(|(row, text)| RowError { row: *row, message: message(text) }).collect();
        let answer = emit(self.builder.finish(), &self.parents, &errors);
        self.builder.clear();
        self.parents.clear();
        self.errors.clear();
        self.bytes = 0;
        answer
    }
}

fn emit(rows: &ArrowArray, parents: &[u32], errors: &[RowError]) -> u32 {
    fn first<T>(items: &[T]) -> *const T {
        if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
    }
    let (size, error_count) = (size_of::<Emit>() as u32, errors.len() as u32);
    // SAFETY: the host only reads, checks what it reads, and has its copy when the call returns.
    unsafe { abi::emit(&Emit { size, rows, parents: first(parents), error_count, errors: first(errors) }) }
}

impl Call {
    /// Emits the waiting rows, and tells whether the host wants more.
    pub(super) fn flush(&self) -> bool {
        let answer = self.output.borrow_mut().emit_waiting();
        self.heed(answer)
    }

    fn heed(&self, answer: u32) -> bool {
        self.stopped.set(self.stopped.get() || answer == abi::STOP);
        !self.stopped.get()
    }

    /// Adds rows with `write`, which gives their size, and tells whether the host wants more.
    #[inline(always)]
    pub(super) fn add(&self, write: impl FnOnce(&mut Builder) -> usize) -> bool {
        let full = {
            let output = &mut *self.output.borrow_mut();
            output.bytes += write(&mut output.builder);
            output.builder.len() >= output.max_rows || output.bytes >= output.max_bytes
        };
        if full { self.flush() } else { !self.stopped.get() }
    }

    pub(super) fn add_null(&self) -> bool {
        self.add(|to| {
            to.push_null();
            1
        })
    }

    /// Adds a null row that carries an error, unless the first error is to end the run.
    #[cold]
    pub(super) fn add_error(&self, error: &dyn Display) -> bool {
        if self.request.raw().flags & abi::FAIL_FAST != 0 {
            self.fail(error);
            return false;
        }
        let message = error.to_string();
        {
            let output = &mut *self.output.borrow_mut();
            output.bytes += message.len();
            output.errors.push((output.builder.len() as u32, message));
        }
        self.add_null()
    }

    /// # Safety
    /// The slice must be of the result's type.
    unsafe fn add_slice(&self, rows: &Slice) -> bool {
        if rows.len < WORTH_AN_EMIT || self.output.borrow().parent.is_some() {
            // SAFETY: the types agree, and the array has the slice's rows.
            return self.add(|to| unsafe { to.append(rows.array(), rows.start, rows.len) });
        }
        let null_count = if rows.array().null_count == 0 { 0 } else { -1 };
        let part = ArrowArray { offset: rows.start as i64, length: rows.len as i64, null_count, ..*rows.array() };
        self.flush() && self.heed(emit(&part, &[], &[]))
    }

    /// Adds the value of one row or group, and tells whether the host wants more.
    ///
    /// # Safety
    /// The function must declare its result as `R`.
    #[inline(always)]
    pub unsafe fn put_value<R: Type, E: Display>(&self, result: Result<R, E>) -> bool {
        match result {
            Ok(value) => self.add(|to| value.write(to)),
            Err(error) => self.add_error(&error),
        }
    }

    /// Adds what one call of a function gave, up to its first error. That is an error of the row
    /// in a table function, and otherwise of the run.
    ///
    /// # Safety
    /// The function must declare its result as `P`.
    #[inline(always)]
    pub unsafe fn put_all<P: Piece>(
        &self,
        result: Result<impl Iterator<Item = Result<P, impl Display>>, impl Display>,
    ) {
        let pieces = match result {
            Ok(pieces) => pieces,
            Err(error) => return self.report(&error),
        };
        for piece in pieces {
            match piece {
                // SAFETY: the contract is the same.
                Ok(piece) if unsafe { piece.put(self) } => {}
                Ok(_) => break,
                Err(error) => return self.report(&error),
            }
        }
    }

    #[cold]
    fn report(&self, error: &dyn Display) {
        let table = self.output.borrow().parent.is_some();
        if table { _ = self.add_error(error) } else { self.fail(error) }
    }
}

/// One or more result rows.
#[diagnostic::on_unimplemented(
    message = "a function of this shape gives rows, and `{Self}` is not one",
    label = "rows are needed here",
    note = "give a struct with #[derive(wasmudf::Row)], a Rows or a Batch; its fields are the columns"
)]
pub trait Piece {
    /// The result as the manifest declares it.
    fn field() -> Field;

    /// Adds the rows, and tells whether the host wants more.
    ///
    /// # Safety
    /// The function must declare `field()` as its result.
    unsafe fn put(&self, call: &Call) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: Row> Piece for T {
    fn field() -> Field {
        <T as Type>::field()
    }

    #[inline(always)]
    unsafe fn put(&self, call: &Call) -> bool {
        call.add(
            #[inline(always)]
            |to| self.write(to),
        )
    }
}

impl<T: Element + ?Sized> Piece for Column<T> {
    fn field() -> Field {
        T::field().or_null()
    }

    unsafe fn put(&self, call: &Call) -> bool {
        // SAFETY: the column is of the result's type.
        unsafe { call.add_slice(&self.slice) }
    }
}

impl<T: Row> Piece for Rows<T> {
    fn field() -> Field {
        <T as Type>::field()
    }

    unsafe fn put(&self, call: &Call) -> bool {
        // SAFETY: the rows are of the result's type.
        unsafe { call.add_slice(&self.slice) }
    }
}

impl Piece for Batch {
    fn field() -> Field {
        Field::new("*", Vec::new())
    }

    unsafe fn put(&self, call: &Call) -> bool {
        if self.is_empty() && self.schema().is_empty() {
            return true;
        }
        let output = call.output.borrow();
        let bound = &output.field;
        if bound.same_type(&self.schema) {
            drop(output);
            // SAFETY: the types agree.
            return unsafe { call.add_slice(&self.slice) };
        }
        let (got, wanted) = (self.schema.spelling(), bound.spelling());
        drop(output);
        call.fail(&format_args!("a batch has the columns {got}, but the schema function gave {wanted}"));
        false
    }
}
