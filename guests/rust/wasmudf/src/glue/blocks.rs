//! Memory for the blocks that the host writes.

use crate::abi;
use crate::buffer::Buffer;
use crate::slice::Owner;
use std::rc::Rc;

/// Each side of a cogroup may hold a block for its key and one for its rows.
const KEPT: usize = 4;

/// Recent blocks. One is written again only once no view of it is left.
#[derive(Default)]
pub(super) struct Blocks(Vec<Rc<Buffer>>);

impl Blocks {
    /// The stream's next block, which is good for as long as its owner is held.
    pub fn next(&mut self, stream: u32, group: u64) -> Option<(Owner, *const u8)> {
        // SAFETY: the call takes no pointers.
        let size = unsafe { abi::next(stream, group) };
        if size == 0 {
            return None;
        }
        let free = self.0.iter().position(|block| Rc::strong_count(block) == 1);
        let mut block = free.map(|index| self.0.remove(index)).unwrap_or_default();
        let buffer = Rc::get_mut(&mut block).expect("the block is free");
        if buffer.capacity() < size {
            // Growing would copy stale bytes, and need room for both sizes at once.
            *buffer = Buffer::default();
            buffer.reserve(size.saturating_add((size / 8).min(1 << 20)));
        }
        let at = buffer.reserve(size);
        // SAFETY: there is aligned room for the block, and nothing else points into it.
        unsafe { abi::read(stream, at) };
        if self.0.len() == KEPT {
            self.0.remove(0);
        }
        self.0.push(block.clone());
        Some((block, at))
    }
}
