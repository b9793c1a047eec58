//! The variables that a stateful function keeps for each key.
//!
//! The default of each is for unit tests: it keeps one key's state in memory, where nothing expires.

use crate::field::Field;
use crate::store::Store;
use crate::types::{Owned, Type};
use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

/// A struct that holds state variables.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares no state",
    note = "add #[derive(Default, wasmudf::State)] to the struct"
)]
pub trait State: Default + 'static {
    /// Gives each variable with its name, and its TTL in milliseconds or 0.
    fn visit(&mut self, each: impl FnMut(&str, i64, &mut dyn Variable));

    /// The struct with its variables kept by the host.
    fn hosted() -> Self {
        let (mut state, mut indices) = (Self::default(), 0..);
        state.visit(|_, _, variable| variable.store().index = indices.next());
        state
    }

    /// Ends a key's turn. If its rows were cut short, the host has left its group and takes no writes.
    #[inline]
    fn end_key(&mut self, cut_short: bool) {
        let mut indices = 0..;
        self.visit(|name, _, variable| {
            assert!(
                variable.store().index == indices.next(),
                "the state variable {name} was replaced, which changes nothing that is stored: call its `clear` instead"
            );
            variable.end_key(cut_short);
        });
    }
}

/// A state variable of any type.
pub trait Variable {
    /// Its kind, key and value, for the manifest.
    fn declare(&self) -> (&'static str, Option<Field>, Field);

    /// Where its bytes are.
    fn store(&mut self) -> &mut Store;

    /// Hands the host what is held back, and forgets it.
    #[inline]
    fn end_key(&mut self, _cut_short: bool) {}
}

fn stored<T: Type>() -> Field {
    const { assert!(!T::NULLABLE, "state cannot be an Option: clear the variable, or put the Option in a struct") };
    T::field()
}

#[inline]
fn encode<'b, T: Type + ?Sized>(value: &T, buffer: &'b mut Vec<u8>) -> &'b [u8] {
    buffer.clear();
    value.encode(buffer);
    buffer
}

/// One value or none for each key.
///
/// However often a key's call uses it, that costs at most one read from the host and one write.
pub struct Value<T> {
    store: Store,
    /// Whether the key has a value, once that is known. `bytes` then holds it.
    present: Cell<Option<bool>>,
    bytes: RefCell<Vec<u8>>,
    changed: bool,
    of: PhantomData<T>,
}

impl<T> Default for Value<T> {
    fn default() -> Self {
        let (store, present, bytes, changed, of) = Default::default();
        Self { store, present, bytes, changed, of }
    }
}

impl<T: Owned> Value<T> {
    /// The key's value.
    #[inline]
    pub fn get(&self) -> Option<T> {
        let mut bytes = self.bytes.borrow_mut();
        let present = self.present.get().unwrap_or_else(|| self.store.get(&[], &mut bytes));
        self.present.set(Some(present));
        present.then(|| T::decode(&mut bytes.as_slice()))
    }

    /// Replaces the value and starts its TTL, even if it is equal.
    #[inline]
    pub fn set(&mut self, value: T) {
        self.store.hosted(); // The write is held back, and no one would ask a stray variable for it.
        encode(&value, self.bytes.get_mut());
        (self.present, self.changed) = (Some(true).into(), true);
    }

    /// Removes the value.
    pub fn clear(&mut self) {
        self.store.hosted();
        (self.present, self.changed) = (Some(false).into(), true);
    }
}

impl<T: Owned> Variable for Value<T> {
    fn declare(&self) -> (&'static str, Option<Field>, Field) {
        ("value", None, stored::<T>())
    }

    fn store(&mut self) -> &mut Store {
        &mut self.store
    }

    #[inline]
    fn end_key(&mut self, cut_short: bool) {
        match (std::mem::take(&mut self.changed) && !cut_short, self.present.take()) {
            (true, Some(true)) => self.store.put(&[], self.bytes.get_mut()),
            (true, _) => self.store.delete(&[]),
            (false, _) => {}
        }
    }
}

/// Items for each key, in the order of appending. It may be larger than the guest's memory.
pub struct List<T> {
    store: Store,
    bytes: Vec<u8>,
    of: PhantomData<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        let (store, bytes, of) = Default::default();
        Self { store, bytes, of }
    }
}

impl<T: Owned> List<T> {
    /// Appends an item, whose TTL starts now.
    pub fn push(&mut self, item: T) {
        self.store.append(encode(&item, &mut self.bytes));
    }

    /// The items, read from the host a page at a time.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        let mut scan = self.store.scan();
        std::iter::from_fn(move || scan.next().map(|(_, mut item)| T::decode(&mut item)))
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        self.store.delete(&[]);
    }
}

impl<T: Owned> Variable for List<T> {
    fn declare(&self) -> (&'static str, Option<Field>, Field) {
        ("list", None, stored::<T>())
    }

    fn store(&mut self) -> &mut Store {
        &mut self.store
    }
}

/// Entries for each key. It may be larger than the guest's memory.
pub struct Map<K, V> {
    store: Store,
    /// Room to encode a key and a value.
    bytes: RefCell<[Vec<u8>; 2]>,
    of: PhantomData<(K, V)>,
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        let (store, bytes, of) = Default::default();
        Self { store, bytes, of }
    }
}

impl<K: Owned, V: Owned> Map<K, V> {
    /// An entry's value.
    pub fn get<Q: Type + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let [key_bytes, value] = &mut *self.bytes.borrow_mut();
        self.store.get(encode(key, key_bytes), value).then(|| V::decode(&mut value.as_slice()))
    }

    /// Sets an entry and starts its TTL.
    pub fn insert<Q: Type + ?Sized>(&mut self, key: &Q, value: V)
    where
        K: Borrow<Q>,
    {
        let [key_bytes, value_bytes] = self.bytes.get_mut();
        self.store.put(encode(key, key_bytes), encode(&value, value_bytes));
    }

    /// Removes an entry, if there is one.
    pub fn remove<Q: Type + ?Sized>(&mut self, key: &Q)
    where
        K: Borrow<Q>,
    {
        self.store.delete(encode(key, &mut self.bytes.get_mut()[0]));
    }

    /// The entries in the order of their encoded keys, read from the host a page at a time.
    pub fn iter(&self) -> impl Iterator<Item = (K, V)> {
        let mut scan = self.store.scan();
        std::iter::from_fn(move || scan.next().map(|(mut key, mut value)| (K::decode(&mut key), V::decode(&mut value))))
    }

    /// Like [`iter`](Self::iter), without the cost of decoding keys.
    pub fn values(&self) -> impl Iterator<Item = V> {
        let mut scan = self.store.scan();
        std::iter::from_fn(move || scan.next().map(|(_, mut value)| V::decode(&mut value)))
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.store.delete(&[]);
    }
}

impl<K: Owned, V: Owned> Variable for Map<K, V> {
    fn declare(&self) -> (&'static str, Option<Field>, Field) {
        ("map", Some(stored::<K>()), stored::<V>())
    }

    fn store(&mut self) -> &mut Store {
        &mut self.store
    }
}
