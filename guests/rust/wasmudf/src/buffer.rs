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

    #[inline]
    pub fn extend(&mut self, bytes: &[u8]) {
        // SAFETY: `advance` made room, in memory that the shared slice cannot overlap.
        unsafe { self.advance(bytes.len()).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    #[cold]
    fn grow(&mut self, bytes: usize) {
        let needed = self.len.checked_add(bytes).expect("a column is larger than memory");
        self.lines.reserve(needed.div_ceil(size_of::<Line>()) - self.lines.len());
        // SAFETY: a line may be uninitialised.
        unsafe { self.lines.set_len(self.lines.capacity()) }
    }
}
