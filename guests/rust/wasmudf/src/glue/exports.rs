//! The module's exports, and the functions and bindings behind them.
#![cfg_attr(not(target_arch = "wasm32"), expect(dead_code, reason = "only a host calls the exports"))]

use super::call::{Call, Request, fail, set_place};
use super::manifest::{Function, manifest};
use crate::abi::{self, BindReply, Bytes};
use crate::field::Field;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::PanicHookInfo;
use std::rc::Rc;

struct Binding {
    call: Rc<Call>,
    task: Box<dyn FnMut(&Call)>,
}

thread_local! {
    static STARTED: Cell<bool> = const { Cell::new(false) };
    static FUNCTIONS: RefCell<Vec<fn() -> Function>> = const { RefCell::new(Vec::new()) };
    /// A handle is an index.
    static BINDINGS: RefCell<Vec<Option<Binding>>> = const { RefCell::new(Vec::new()) };
    static RUNNING: Cell<Option<Rc<Call>>> = const { Cell::new(None) };
    /// What the last export returned, which the host reads before its next call.
    static REPLY: Cell<Option<Rc<dyn Any>>> = const { Cell::new(None) };
}

/// Adds a function to the module. Each `export` has a static constructor that calls it.
pub fn register(function: fn() -> Function) {
    FUNCTIONS.with_borrow_mut(|functions| functions.push(function));
}

/// Keeps a reply, and the heap memory that it points into, until the next one.
fn reply<T: 'static>(value: T, points_into: impl Any) -> *const T {
    let kept = Rc::new((value, points_into));
    let at = &raw const kept.0;
    REPLY.set(Some(kept));
    at
}

/// Standard output holds back the text after its last newline.
fn flush_prints() {
    if cfg!(target_os = "wasi") {
        let _ = std::io::Write::flush(&mut std::io::stdout());
    }
}

fn on_panic(panic: &PanicHookInfo) {
    // A later call in the pass may fail on an earlier row, as it would have with smaller batches.
    if let Some(call) = RUNNING.take()
        && let Ok(mut output) = call.output.try_borrow_mut()
    {
        output.emit_waiting();
    }
    flush_prints();
    let payload = panic.payload();
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let at = panic.location().map(|at| format!(" (at {}:{})", at.file(), at.line())).unwrap_or_default();
    fail(abi::KIND_PANIC, &format!("panic: {}{at}", text.unwrap_or("a value that is not text")));
}

/// Runs before an instance's first work. It cannot be the export `_initialize`, because Rust 1.100 and
/// later link one of their own, which runs the constructors.
fn start() {
    if STARTED.replace(true) {
        return;
    }
    std::panic::set_hook(Box::new(on_panic));
    #[cfg(target_arch = "wasm32")]
    if FUNCTIONS.with_borrow(Vec::is_empty) {
        unsafe extern "C" {
            fn __wasm_call_ctors();
        }
        // SAFETY: the linker writes it, and as it is called here, does not call it around each export.
        unsafe { __wasm_call_ctors() }
    }
}

#[cfg_attr(target_arch = "wasm32", unsafe(no_mangle))]
extern "C" fn wasmudf_manifest() -> *const Bytes {
    start();
    let json = FUNCTIONS.with_borrow(|functions| manifest(functions.iter().map(|function| function())));
    reply(Bytes { ptr: json.as_ptr(), len: json.len() }, json)
}

#[cfg_attr(target_arch = "wasm32", unsafe(no_mangle))]
extern "C" fn wasmudf_bind() -> *const BindReply {
    start();
    set_place(abi::NO_PLACE);
    let request = Request::read();
    let function = FUNCTIONS.with_borrow(|functions| functions[request.raw().function as usize]);
    let Function { mut result, schema, task, .. } = function();
    if let Some(schema) = schema {
        result = Field::record(schema(&request).unwrap_or_else(|error| fail(abi::KIND_ERROR, &error)));
    }
    let exported = Rc::new(result.export());
    let binding = Binding { call: Rc::new(Call::new(request, result)), task };
    let handle = BINDINGS.with_borrow_mut(|bindings| {
        let handle = bindings.iter().position(Option::is_none).unwrap_or_else(|| {
            bindings.push(None);
            bindings.len() - 1
        });
        bindings[handle] = Some(binding);
        handle as u32
    });
    reply(BindReply { size: size_of::<BindReply>() as u32, handle, result: &raw const exported.raw }, exported)
}

#[cfg_attr(target_arch = "wasm32", unsafe(no_mangle))]
extern "C" fn wasmudf_run(handle: usize, phase: u32) -> u32 {
    BINDINGS.with_borrow_mut(|bindings| {
        let Binding { call, task } = bindings[handle].as_mut().expect("the handle is open");
        set_place(abi::NO_PLACE);
        call.phase.set(phase);
        call.group.set(0);
        call.stopped.set(false);
        RUNNING.set(Some(call.clone()));
        task(call);
        call.flush();
        flush_prints();
        RUNNING.set(None);
    });
    0
}

#[cfg_attr(target_arch = "wasm32", unsafe(no_mangle))]
extern "C" fn wasmudf_close(handle: usize) {
    BINDINGS.with_borrow_mut(|bindings| bindings[handle] = None);
}
