//! One state variable as bytes: with the host, or in memory for a unit test.

use crate::abi;
use crate::glue::place;
use crate::types::{Type, take_counted};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

/// Pages double in size, so that a loop which stops early has read little.
const FIRST_PAGE: usize = 512;
const MAX_PAGE: usize = 32 << 10;

/// Its methods act on the group being evaluated. A key is empty except for a map's entry.
#[derive(Default)]
pub struct Store {
    /// The variable's index with the host. Without one, the entries are in `memory`.
    pub(crate) index: Option<u32>,
    memory: BTreeMap<Vec<u8>, Vec<u8>>,
    /// The page and the key of the last scan, for the next to reuse.
    spare: Cell<[Vec<u8>; 2]>,
}

impl Store {
    /// The index with the host. In a guest, state in memory would be shared by all keys and then lost.
    #[inline]
    pub(crate) fn hosted(&self) -> Option<u32> {
        assert!(
            self.index.is_some() || !cfg!(target_arch = "wasm32"),
            "this variable is not stored: make it a field of the struct with #[derive(State)], \
             spell its type Value, List or Map with no alias, and never assign to it"
        );
        self.index
    }

    /// Replaces `value` with what is stored, and tells whether anything is.
    pub(crate) fn get(&self, key: &[u8], value: &mut Vec<u8>) -> bool {
        value.clear();
        let Some(index) = self.hosted() else {
            return self.memory.get(key).inspect(|found| value.extend_from_slice(found)).is_some();
        };
        value.reserve(64);
        loop {
            let (at, room) = (value.as_mut_ptr(), value.capacity());
            // SAFETY: the host writes no more than the room that it is told of.
            match usize::try_from(unsafe { abi::state_get(place(), index, key.as_ptr(), key.len(), at, room) }) {
                Err(_) => return false,
                Ok(len) if len > room => value.reserve(len),
                Ok(len) => {
                    // SAFETY: the host has written that much.
                    unsafe { value.set_len(len) };
                    return true;
                }
            }
        }
    }

    pub(crate) fn put(&mut self, key: &[u8], value: &[u8]) {
        match self.hosted() {
            // SAFETY: the host only reads.
            Some(index) => unsafe {
                abi::state_put(place(), index, key.as_ptr(), key.len(), value.as_ptr(), value.len())
            },
            None => _ = self.memory.insert(key.into(), value.into()),
        }
    }

    pub(crate) fn append(&mut self, item: &[u8]) {
        let position = (self.memory.len() as u64).to_be_bytes();
        self.put(if self.index.is_some() { &[] } else { &position }, item);
    }

    /// Removes an entry, or with no key, everything.
    pub(crate) fn delete(&mut self, key: &[u8]) {
        match self.hosted() {
            // SAFETY: the host only reads.
            Some(index) => unsafe { abi::state_delete(place(), index, key.as_ptr(), key.len()) },
            None if key.is_empty() => self.memory.clear(),
            None => _ = self.memory.remove(key),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        let Some(index) = self.hosted() else { return self.memory.is_empty() };
        let none = &mut 0;
        // SAFETY: with no key and no room, the host neither reads nor writes.
        unsafe { abi::state_scan(place(), index, none, 0, none, 0) == 0 }
    }

    pub(crate) fn scan(&self) -> Scan<'_> {
        let [mut page, mut after] = self.spare.take();
        page.clear();
        after.clear();
        Scan { store: self, page, after, at: 0, size: FIRST_PAGE }
    }
}

/// A cursor over the entries of a list or map, which it reads a page at a time.
pub(crate) struct Scan<'s> {
    store: &'s Store,
    page: Vec<u8>,
    /// The last key of the pages that have been read to their end.
    after: Vec<u8>,
    at: usize,
    /// That of the next page.
    size: usize,
}

impl Scan<'_> {
    /// The next key and value.
    #[inline]
    pub fn next(&mut self) -> Option<(&[u8], &[u8])> {
        if self.at == self.page.len() && !self.fetch() {
            return None;
        }
        let mut rest = &self.page[self.at..];
        let (key, value) = (take_counted(&mut rest), take_counted(&mut rest));
        self.at = self.page.len() - rest.len();
        if rest.is_empty() {
            key.clone_into(&mut self.after);
        }
        Some((key, value))
    }

    fn fetch(&mut self) -> bool {
        self.page.clear();
        self.at = 0;
        let after = self.after.as_slice();
        let Some(index) = self.store.hosted() else {
            let entry = self.store.memory.range::<[u8], _>((Excluded(after), Unbounded)).next();
            return entry.inspect(|(key, value)| [key, value].encode(&mut self.page)).is_some();
        };
        loop {
            self.page.reserve(self.size);
            let at = self.page.as_mut_ptr();
            // SAFETY: the host writes no more than the room that it is told of.
            let len = unsafe { abi::state_scan(place(), index, after.as_ptr(), after.len(), at, self.size) };
            if len >= 0 {
                // SAFETY: the host has written that much.
                unsafe { self.page.set_len(len as usize) };
                self.size = self.size.max(MAX_PAGE.min(2 * self.size));
                return len > 0;
            }
            self.size = len.unsigned_abs();
        }
    }
}

impl Drop for Scan<'_> {
    fn drop(&mut self) {
        self.store.spare.set([&mut self.page, &mut self.after].map(std::mem::take));
    }
}
