//! Growable bytes with Arrow's alignment.

use std::mem::MaybeUninit;

#[repr(C, align(64))]
struct Line([MaybeUninit<u8>; 64]);

#[derive(Default)]
pub(crate) struct Buffer {
    lines: Vec<Line>,
    len: usize,
}

impl Buffer {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.lines.len() * size_of::<Line>()
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.lines.as_ptr().cast()
    }

    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.lines.as_mut_ptr().cast()
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Makes room for `bytes` more bytes. The pointer to it is good until the buffer grows.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> *mut u8 {
        if self.capacity() - self.len < bytes {
            self.grow(bytes);
        }
        // SAFETY: `len` is within the allocation.
        unsafe { self.lines.as_mut_ptr().cast::<u8>().add(self.len) }
    }

    /// Like `reserve`, and counts the bytes, which the caller must fill.
    #[inline]
    pub fn advance(&mut self, bytes: usize) -> *mut u8 {
        let at = self.reserve(bytes);
        self.len += bytes;
        at
    }

    /// Short values are copied here, since `memory.copy` is a call into the engine.
    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) {
        let (from, len) = (bytes.as_ptr(), bytes.len());
        let to = self.advance(len);
        // SAFETY: `advance` made room, in memory that the shared slice cannot overlap.
        unsafe {
            if len < 8 {
                if len >= 4 {
                    copy_ends::<u32>(from, to, len);
                } else if len > 0 {
                    (*to, *to.add(len / 2), *to.add(len - 1)) = (*from, *from.add(len / 2), *from.add(len - 1));
                }
            } else if len <= 16 {
                copy_ends::<u64>(from, to, len);
            } else if len <= 32 {
                copy_ends::<u128>(from, to, len);
            } else {
                to.copy_from_nonoverlapping(from, len);
            }
        }
    }

    #[cold]
    fn grow(&mut self, bytes: usize) {
        let needed = self.len.checked_add(bytes).expect("a column is larger than memory");
        self.lines.reserve(needed.div_ceil(size_of::<Line>()) - self.lines.len());
        // SAFETY: a line may be uninitialised.
        unsafe { self.lines.set_len(self.lines.capacity()) }
    }
}

/// Copies the first and the last `T` of `len` bytes.
///
/// # Safety
/// Both pointers must be good for `len` bytes, which is at least the size of `T`.
#[inline(always)]
unsafe fn copy_ends<T>(from: *const u8, to: *mut u8, len: usize) {
    for at in [0, len - size_of::<T>()] {
        // SAFETY: the bytes are within `len`.
        unsafe { to.add(at).cast::<T>().write_unaligned(from.add(at).cast::<T>().read_unaligned()) }
    }
}
