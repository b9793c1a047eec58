//! One binding of a function: its request, its input and its waiting output.

use super::blocks::Blocks;
use super::output::Output;
use crate::abi::{self, BindRequest};
use crate::context::Context;
use crate::field::Field;
use crate::slice::Owner;
use crate::types::Read;
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

thread_local! {
    /// The row or group being evaluated. It is no field of `Call`, so that the compiler can tell
    /// that no buffer overlaps it, and lift its store out of a loop that cannot panic.
    static PLACE: Cell<i64> = const { Cell::new(abi::NO_PLACE) };
}

#[inline]
pub(crate) fn place() -> i64 {
    PLACE.get()
}

#[inline]
pub(super) fn set_place(place: i64) {
    PLACE.set(place);
}

/// The host's request to bind, in a block of its own.
pub struct Request {
    pub(super) owner: Owner,
    raw: *const BindRequest,
    /// The schemas of streams 0, 1 and 2.
    pub(super) schemas: [Rc<Field>; 3],
}

impl Request {
    pub(super) fn read() -> Self {
        let (owner, at) = Blocks::default().next(abi::BIND_STREAM, 0).expect("the host sends a request");
        let raw = at.cast::<BindRequest>();
        // SAFETY: the block starts with a request, whose schemas are valid or null.
        let schemas = unsafe {
            [(*raw).input, (*raw).right, (*raw).initial]
                .map(|schema| Rc::new(schema.as_ref().map_or(Field::record(Vec::new()), |raw| Field::import(raw))))
        };
        Self { owner, raw, schemas }
    }

    #[inline]
    pub(super) fn raw(&self) -> &BindRequest {
        // SAFETY: the owner keeps the block.
        unsafe { &*self.raw }
    }

    /// The columns of a stream.
    pub fn schema(&self, stream: usize) -> &[Field] {
        &self.schemas[stream].children
    }

    /// # Safety
    /// The function must declare that constant, as a `T`.
    #[inline]
    pub unsafe fn constant<'a, T: Read<'a>>(&'a self, index: usize) -> T {
        // SAFETY: the constants are one row, with a child of the declared type for each.
        unsafe { T::read(T::open((*self.raw().constants).child(index)), 0, &self.owner) }
    }
}

/// A binding. The glue and the iterators that it lends to the function share it.
pub struct Call {
    /// What the host asked for.
    pub request: Request,
    /// Never borrowed while the function runs, so that a panic can emit the finished rows.
    pub(super) output: RefCell<Output>,
    /// A mergeable aggregate's output of partials, while it does not stand in for that of results.
    pub(super) partials: Cell<Option<Output>>,
    /// Its numbered groups between two runs, as a box of the aggregate's own type. The host closes no binding that has any.
    pub(super) kept: Cell<Option<*mut ()>>,
    pub(super) phase: Cell<u32>,
    /// The ordinal to ask for next. It is one for all streams, as it may never decrease.
    pub(super) group: Cell<u64>,
    /// The host wants no more output from this task.
    pub(super) stopped: Cell<bool>,
    blocks: RefCell<Blocks>,
}

impl Call {
    pub(super) fn new(request: Request, result: Field) -> Self {
        let output = RefCell::new(Output::new(result, request.raw()));
        let (partials, kept, phase, group, stopped, blocks) = Default::default();
        Self { request, output, partials, kept, phase, group, stopped, blocks }
    }

    /// What a stateful function gets.
    pub fn context(&self, timers: bool) -> Context {
        Context::hosted(self.request.raw().processing_time, self.request.raw().watermark, timers)
    }

    /// Reads a stream's next batch. The waiting rows go first: an aggregate's must, and other
    /// output then keeps up with input that comes slowly.
    pub(super) fn fetch(&self, stream: u32) -> Option<(Owner, abi::Batch)> {
        if !self.flush() {
            return None;
        }
        let (owner, at) = self.blocks.borrow_mut().next(stream, self.group.get())?;
        // SAFETY: the block of an input stream starts with a batch.
        Some((owner, unsafe { *at.cast() }))
    }

    /// Emits the rows before the error, and ends the call. It returns only after a stop, when input
    /// is cut short and errors mean nothing.
    #[cold]
    pub fn fail(&self, error: &dyn Display) {
        let message = error.to_string();
        if self.flush() {
            fail(abi::KIND_ERROR, &message);
        }
    }
}

pub(super) fn fail(kind: u32, message: &str) -> ! {
    // SAFETY: the host only reads the message.
    unsafe { abi::fail(kind, place(), message.as_ptr(), message.len()) }
}
