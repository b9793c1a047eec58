//! Cursors over the host's streams, and the iterators that a function gets.

use super::call::{Call, set_place};
use super::item::{Item, Source};
use crate::abi::{self, ArrowArray};
use crate::slice::Owner;
use crate::types::Read;
use std::ops::Range;

/// A cursor over a stream of `I`.
pub struct Stream<'c, I: Item, const GROUPED: bool> {
    call: &'c Call,
    number: u32,
    source: Source<'c>,
    /// Its pointers, and the cursor's, point into the source.
    batch: Option<(abi::Batch, I::Cursor)>,
    /// The current group's place in the batch.
    index: usize,
}

/// A cursor over a grouped stream.
pub type Groups<'c, I> = Stream<'c, I, true>;
/// A cursor over ungrouped input.
pub type Ungrouped<'c, I> = Stream<'c, I, false>;

impl<'c, I: Item, const GROUPED: bool> Stream<'c, I, GROUPED> {
    /// # Safety
    /// The stream must be of this kind, and declared as `I`.
    pub unsafe fn open(call: &'c Call, number: u32) -> Self {
        // The timers' stream has no schema, and is never read as a `Batch`.
        let schema = &call.request.schemas[number as usize % 3];
        Self { call, number, source: Source { owner: call.request.owner.clone(), schema }, batch: None, index: 0 }
    }

    /// Reads the next batch that holds the call's group or a later one, and enters that group.
    #[inline(never)]
    fn fetch(&mut self) -> bool {
        // Letting go of the block first lets the next one take its place.
        self.batch = None;
        self.source.owner = self.call.request.owner.clone();
        while let Some((owner, batch)) = self.call.fetch(self.number) {
            let skip = self.call.group.get().saturating_sub(batch.first_group);
            if !GROUPED || skip < batch.group_count.into() {
                // SAFETY: the rows are of the declared type.
                self.batch = Some((batch, unsafe { I::open(&*batch.rows) }));
                (self.source.owner, self.index) = (owner, skip as usize);
                if GROUPED {
                    set_place((batch.first_group + skip) as i64);
                }
                return true;
            }
        }
        false
    }

    /// Moves to more rows of the current group, or of ungrouped input.
    #[inline]
    fn refill(&mut self) -> bool {
        if !GROUPED {
            set_place(abi::NO_PLACE);
            return self.fetch();
        }
        let Some((batch, _)) = &self.batch else { return false };
        if batch.flags & abi::UNFINISHED == 0 || self.index + 1 < batch.group_count as usize {
            return false;
        }
        self.call.group.set(batch.first_group + self.index as u64);
        self.fetch()
    }

    /// The current group's rows in the current batch, or else the whole batch.
    #[inline]
    fn rows(&self) -> Range<usize> {
        let Some((batch, _)) = &self.batch else { return 0..0 };
        // SAFETY: the source keeps the batch, which has a group at `index` if it is grouped.
        unsafe {
            match GROUPED {
                true => *batch.group_starts.add(self.index) as usize..*batch.group_ends.add(self.index) as usize,
                false => 0..(*batch.rows).length as usize,
            }
        }
    }

    /// # Safety
    /// The rows must be among those that `rows` gives, and be one unless `I` is a view.
    #[inline(always)]
    unsafe fn get(&self, rows: Range<usize>) -> Option<I> {
        // SAFETY: there are rows, so there is a batch.
        unsafe {
            let (batch, cursor) = self.batch.as_ref().unwrap_unchecked();
            if !GROUPED && !I::VIEW {
                set_place(batch.first_row + rows.start as i64);
            }
            I::get(*cursor, rows, &self.source)
        }
    }

    /// The items of the current group, or of ungrouped input.
    #[inline]
    pub fn items(&mut self) -> Items<'_, 'c, I, GROUPED> {
        Items { rows: self.rows(), ended: false, stream: self }
    }
}

impl<I: Item> Groups<'_, I> {
    /// Moves to the next group, skipping what is unread of the current one.
    #[inline]
    pub fn next_group(&mut self) -> bool {
        if let Some((batch, _)) = &self.batch {
            self.index += 1;
            let ordinal = batch.first_group + self.index as u64;
            if self.index < batch.group_count as usize && !self.call.stopped.get() {
                set_place(ordinal as i64);
                return true;
            }
            self.call.group.set(ordinal);
        }
        self.fetch()
    }

    /// Moves to the group that the other side of a cogroup is at.
    #[inline]
    pub fn follow<L: Item>(&mut self, leader: &Groups<L>) -> bool {
        let Some((led, _)) = &leader.batch else { return false };
        let ordinal = led.first_group + leader.index as u64;
        if let Some((batch, _)) = &self.batch
            && ordinal.wrapping_sub(batch.first_group) < batch.group_count.into()
        {
            self.index = (ordinal - batch.first_group) as usize;
            return true;
        }
        self.call.group.set(ordinal);
        self.fetch()
    }

    /// Whether the host ended the stream within the current group.
    #[inline]
    pub fn is_cut_short(&self) -> bool {
        self.batch.is_none()
    }

    /// A view of the current group.
    ///
    /// # Safety
    /// The cursor must have just moved to a group.
    #[inline]
    pub unsafe fn whole(&self) -> I {
        const { assert!(I::VIEW, "a whole group is a Column, a Rows or a Batch") };
        // SAFETY: these are the group's rows.
        unsafe { self.get(self.rows()) }.expect("a view holds nulls")
    }

    /// The current group's key, which stays while the cursor reads on.
    ///
    /// # Safety
    /// The cursor must have just moved to a group.
    #[inline]
    pub unsafe fn key(&self) -> Key {
        // SAFETY: there is a group, so there is a batch.
        let (batch, _) = unsafe { self.batch.as_ref().unwrap_unchecked() };
        // Without key columns there is no array of keys, and nothing is read from the one given.
        let keys = if batch.keys.is_null() { batch.rows } else { batch.keys };
        Key { owner: self.source.owner.clone(), keys, row: self.index }
    }
}

/// A group's key.
pub struct Key {
    owner: Owner,
    keys: *const ArrowArray,
    row: usize,
}

impl Key {
    /// # Safety
    /// The function must declare its key as `K`.
    #[inline]
    pub unsafe fn get<'a, K: Read<'a>>(&'a self) -> K {
        // SAFETY: the owner keeps the keys, which are the fields of a struct `K`, or else one `K`.
        unsafe {
            let keys = &*self.keys;
            K::read(K::open(if K::STRUCT { keys } else { keys.child(0) }), self.row, &self.owner)
        }
    }
}

/// The iterator that a function gets.
pub struct Items<'s, 'c, I: Item, const GROUPED: bool> {
    stream: &'s mut Stream<'c, I, GROUPED>,
    /// The unread rows in the stream's batch.
    rows: Range<usize>,
    ended: bool,
}

impl<I: Item, const GROUPED: bool> Items<'_, '_, I, GROUPED> {
    #[inline(always)]
    fn has_rows(&mut self) -> bool {
        while self.rows.is_empty() {
            if self.ended || !self.stream.refill() {
                self.ended = true;
                return false;
            }
            self.rows = self.stream.rows();
        }
        true
    }

    /// # Safety
    /// There must be unread rows.
    #[inline(always)]
    unsafe fn take_item(&mut self) -> Option<I> {
        let start = self.rows.start;
        self.rows.start = if I::VIEW { self.rows.end } else { start + 1 };
        // SAFETY: the rows are the stream's.
        unsafe { self.stream.get(start..self.rows.start) }
    }
}

impl<I: Item, const GROUPED: bool> Iterator for Items<'_, '_, I, GROUPED> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        while self.has_rows() {
            // SAFETY: there are rows.
            if let Some(item) = unsafe { self.take_item() } {
                return Some(item);
            }
        }
        None
    }

    /// `sum`, `count` and `for_each` come here, to an inner loop that never calls the host.
    #[inline]
    fn fold<B, F: FnMut(B, I) -> B>(mut self, mut folded: B, mut step: F) -> B {
        while self.has_rows() {
            while !self.rows.is_empty() {
                // SAFETY: there are rows.
                if let Some(item) = unsafe { self.take_item() } {
                    folded = step(folded, item);
                }
            }
        }
        folded
    }
}
