//! The structs and imports of the guest ABI, version 1.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

/// An array of the Arrow C Data Interface.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ArrowArray {
    pub(crate) length: i64,
    pub(crate) null_count: i64,
    pub(crate) offset: i64,
    pub(crate) n_buffers: i64,
    pub(crate) n_children: i64,
    pub(crate) buffers: *const *const u8,
    pub(crate) children: *const *const ArrowArray,
    pub(crate) dictionary: *const ArrowArray,
    pub(crate) release: Option<unsafe extern "C" fn(*mut ArrowArray)>,
    pub(crate) private_data: *mut c_void,
}

impl ArrowArray {
    pub(crate) const EMPTY: Self = Self {
        length: 0,
        null_count: 0,
        offset: 0,
        n_buffers: 0,
        n_children: 0,
        buffers: null(),
        children: null(),
        dictionary: null(),
        release: None,
        private_data: null_mut(),
    };

    /// # Safety
    /// The array must have that child.
    #[inline]
    pub unsafe fn child(&self, index: usize) -> &ArrowArray {
        // SAFETY: the child exists, and lives as long as its parent.
        unsafe { &**self.children.add(index) }
    }

    /// # Safety
    /// The array must have that buffer.
    #[inline]
    pub(crate) unsafe fn buffer<T>(&self, index: usize) -> *const T {
        // SAFETY: the buffer exists.
        unsafe { (*self.buffers.add(index)).cast() }
    }

    #[inline]
    pub(crate) fn validity(&self) -> Validity {
        if self.null_count == 0 || self.n_buffers == 0 {
            return Validity(null());
        }
        // SAFETY: the array has buffers, and the first is the validity.
        Validity(unsafe { self.buffer(0) })
    }
}

/// An array's validity bits, or null if every row is valid.
#[derive(Clone, Copy)]
pub struct Validity(pub(crate) *const u8);

impl Validity {
    #[inline]
    pub(crate) fn all_valid(self) -> bool {
        self.0.is_null()
    }

    /// # Safety
    /// The array must be alive and have that row.
    #[inline]
    pub(crate) unsafe fn is_null(self, row: usize) -> bool {
        // SAFETY: a bitmap has a bit for every row.
        !self.all_valid() && unsafe { !bit(self.0, row) }
    }
}

/// # Safety
/// `bits` must hold bit `index`.
#[inline]
pub(crate) unsafe fn bit(bits: *const u8, index: usize) -> bool {
    // SAFETY: the caller vouches for the bounds.
    unsafe { *bits.add(index / 8) >> (index % 8) & 1 == 1 }
}

#[repr(C)]
pub(crate) struct ArrowSchema {
    pub format: *const c_char,
    pub name: *const c_char,
    pub metadata: *const u8,
    pub flags: i64,
    pub n_children: i64,
    pub children: *const *const ArrowSchema,
    pub dictionary: *const ArrowSchema,
    pub release: Option<unsafe extern "C" fn(*mut ArrowSchema)>,
    pub private_data: *mut c_void,
}

#[repr(C)]
pub(crate) struct Bytes {
    pub ptr: *const u8,
    pub len: usize,
}

#[repr(C)]
pub(crate) struct BindRequest {
    pub size: u32,
    pub function: u32,
    pub flags: u32,
    pub batch_rows: u32,
    pub batch_bytes: u32,
    pub time_mode: u32,
    pub memory_limit: u64,
    pub input: *const ArrowSchema,
    pub right: *const ArrowSchema,
    pub initial: *const ArrowSchema,
    pub key: *const ArrowSchema,
    pub constants: *const ArrowArray,
    pub reserved: u32,
    pub processing_time: i64,
    pub watermark: i64,
}

#[repr(C)]
pub(crate) struct BindReply {
    pub size: u32,
    pub handle: u32,
    pub result: *const ArrowSchema,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Batch {
    pub size: u32,
    pub flags: u32,
    pub rows: *const ArrowArray,
    pub group_count: u32,
    pub first_group: u64,
    pub group_starts: *const u32,
    pub group_ends: *const u32,
    pub first_row: i64,
    pub keys: *const ArrowArray,
}

#[repr(C)]
pub(crate) struct Emit {
    pub size: u32,
    pub rows: *const ArrowArray,
    pub parents: *const u32,
    pub error_count: u32,
    pub errors: *const RowError,
}

#[repr(C)]
pub(crate) struct RowError {
    pub row: u32,
    pub message: Bytes,
}

pub(crate) const FAIL_FAST: u32 = 1;
pub(crate) const UNFINISHED: u32 = 1;
pub(crate) const STOP: u32 = 1;
pub(crate) const NO_CLOCK: i64 = i64::MIN;
pub(crate) const NO_PLACE: i64 = -1;
pub(crate) const BIND_STREAM: u32 = 4;
pub(crate) const PHASE_ADD: u32 = 1;
pub(crate) const PHASE_ADD_BY_NUMBER: u32 = 2;
pub(crate) const PHASE_MERGE: u32 = 3;
pub(crate) const PHASE_FINISH: u32 = 4;
pub(crate) const PHASE_ADD_AND_KEEP: u32 = 5;
pub(crate) const KIND_ERROR: u32 = 1;
pub(crate) const KIND_PANIC: u32 = 2;

/// Declares the imports. Natively there is no host, and nothing that a test can reach calls them.
macro_rules! imports {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) $(-> $ret:ty)?;)*) => {
        #[cfg(target_arch = "wasm32")]
        #[link(wasm_import_module = "wasmudf_v1")]
        unsafe extern "C" {
            $(pub(crate) fn $name($($arg: $ty),*) $(-> $ret)?;)*
        }
        $(
            #[cfg(not(target_arch = "wasm32"))]
            pub(crate) unsafe fn $name($(_: $ty),*) $(-> $ret)? {
                unreachable!("there is no wasmudf host outside WebAssembly")
            }
        )*
    };
}

imports! {
    fn next(stream: u32, group: u64) -> usize;
    fn read(stream: u32, at: *mut u8);
    fn emit(emit: *const Emit) -> u32;
    fn fail(kind: u32, place: i64, text: *const u8, len: usize) -> !;
    fn log(level: i32, text: *const u8, len: usize);
    fn state_get(group: i64, var: u32, key: *const u8, key_len: usize, buf: *mut u8, cap: usize) -> isize;
    fn state_put(group: i64, var: u32, key: *const u8, key_len: usize, value: *const u8, len: usize);
    fn state_delete(group: i64, var: u32, key: *const u8, key_len: usize);
    fn state_scan(group: i64, var: u32, after: *const u8, after_len: usize, buf: *mut u8, cap: usize) -> isize;
    fn timer_set(group: i64, time: i64);
    fn timer_delete(group: i64, time: i64);
    fn timer_list(group: i64, buf: *mut i64, cap: usize) -> usize;
}
