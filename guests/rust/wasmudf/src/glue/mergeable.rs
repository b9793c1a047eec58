//! The phases of a mergeable aggregate.

use super::call::{Call, set_place};
use super::output::Output;
use super::stream::Groups;
use crate::abi;
use crate::slice::Slice;
use crate::types::{Owned, Row, Text};
use std::fmt::Display;

/// The struct of a mergeable aggregate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the partial result of a mergeable aggregate",
    note = "add #[derive(Default, wasmudf::Row)] to the struct, and let it borrow nothing"
)]
pub trait Partial: Row + Owned + Default {}

#[diagnostic::do_not_recommend]
impl<P: Row + Owned + Default> Partial for P {}

impl Call {
    /// Does the phase that the host asked for. `add` gets one group's rows, `add_numbered` a batch
    /// with rows of many, and `finish` must add one value to the output.
    ///
    /// # Safety
    /// The function must declare its partial as `P`.
    #[inline]
    pub unsafe fn mergeable<P: Partial, E: Display>(
        &self,
        add: impl Fn(&mut P, &Slice) -> Result<(), E>,
        add_numbered: impl Fn(Numbered<P, E>, &Slice),
        merge: impl Fn(&mut P, P) -> Result<(), String>,
        finish: impl Fn(P),
    ) {
        let phase = self.phase.get();
        if phase == abi::PHASE_FINISH {
            // SAFETY: the stream has partials.
            return unsafe { self.merge_groups(merge, finish) };
        }
        let mut other = self.partials.take().unwrap_or_else(|| Output::new(P::field(), self.request.raw()));
        other = self.output.replace(other);
        // SAFETY: the stream is that of the phase, and the output now takes partials.
        unsafe {
            match phase {
                abi::PHASE_ADD => self.add_groups(add),
                abi::PHASE_ADD_BY_NUMBER | abi::PHASE_ADD_AND_KEEP => self.add_by_number(add_numbered),
                abi::PHASE_MERGE => self.merge_groups(merge, |partial| _ = self.add(|to| partial.write(to))),
                _ => panic!("a mergeable aggregate has no phase {phase}"),
            }
        }
        self.flush();
        self.partials.set(Some(self.output.replace(other)));
    }

    /// # Safety
    /// The input must be grouped, and the output take `P`.
    #[inline(never)]
    unsafe fn add_groups<P: Partial, E: Display>(&self, add: impl Fn(&mut P, &Slice) -> Result<(), E>) {
        // SAFETY: a slice is of any type.
        let mut input = unsafe { Groups::<Slice>::open(self, 0) };
        while input.next_group() {
            let mut partial = P::default();
            let added = input.items().try_for_each(|rows| add(&mut partial, &rows));
            // SAFETY: the output takes `P`.
            unsafe { self.put_value(added.map(|()| partial)) };
        }
    }

    /// # Safety
    /// The input must end with a column of group numbers, and the output take `P`.
    #[inline(never)]
    unsafe fn add_by_number<P: Partial, E: Display>(&self, add: impl Fn(Numbered<P, E>, &Slice)) {
        // SAFETY: only this function sets the pointer, and a binding is of one aggregate.
        let mut groups: Box<Vec<Result<P, E>>> =
            self.kept.take().map_or_else(Box::default, |kept| unsafe { Box::from_raw(kept.cast()) });
        while let Some((rows, first_row)) = self.next_batch() {
            let columns = rows.array();
            // SAFETY: the last column has a `u32` for each row.
            let numbers: &[u32] = unsafe {
                std::slice::from_raw_parts(columns.child(columns.n_children as usize - 1).buffer(1), rows.len)
            };
            // This pass is vectorised, and spares the loop over the rows a branch that is hard to predict.
            let greatest = numbers.iter().fold(0, |greatest, number| greatest.max(*number));
            groups.resize_with(groups.len().max(greatest as usize + 1), || Ok(P::default()));
            warm(&groups, numbers);
            add(Numbered { groups: &mut groups, numbers, first_row }, &rows);
        }
        if self.phase.get() == abi::PHASE_ADD_AND_KEEP {
            return self.kept.set(Some(Box::into_raw(groups).cast()));
        }
        // SAFETY: the output takes `P`.
        groups.into_iter().all(|group| unsafe { self.put_value(group) });
    }

    /// # Safety
    /// The input must be groups of `P` and errors.
    #[inline(never)]
    unsafe fn merge_groups<P: Partial>(&self, merge: impl Fn(&mut P, P) -> Result<(), String>, give: impl Fn(P)) {
        // SAFETY: these are the stream's columns.
        let mut input = unsafe { Groups::<(Option<P>, Option<Text>)>::open(self, 0) };
        while input.next_group() {
            let mut partials = input.items().filter_map(|(partial, error)| match error {
                None => partial.map(Ok),
                Some(error) => Some(Err(message(error))),
            });
            let first = partials.next().unwrap_or_else(|| Ok(P::default()));
            let merged = first.and_then(|mut merged| {
                partials.try_for_each(|later| merge(&mut merged, later?))?;
                Ok(merged)
            });
            match merged {
                Ok(merged) => give(merged),
                Err(error) => _ = self.add_error(&error),
            }
        }
    }
}

/// Reads a byte of each row's group, if there are more than the cache holds. In a loop this short the misses overlap.
#[inline(never)]
fn warm<G>(groups: &[G], numbers: &[u32]) {
    if size_of_val(groups) < 256 << 10 {
        return;
    }
    for eight in numbers.as_chunks::<8>().0 {
        for number in eight {
            // SAFETY: there is a group for every number, and the byte may be padding.
            unsafe { groups.as_ptr().add(*number as usize).cast::<std::mem::MaybeUninit<u8>>().read_volatile() };
        }
    }
}

/// A batch's group numbers, and the groups.
pub struct Numbered<'a, P, E> {
    /// There is one for every number. Where `add` cannot fail, it is laid out as a plain `P`.
    groups: &'a mut [Result<P, E>],
    numbers: &'a [u32],
    first_row: i64,
}

/// Adds each row to the one partial.
#[inline(always)]
pub fn add_to_one<P, E>(partial: &mut P, rows: &Slice, add: impl Fn(&mut P, usize) -> Result<(), E>) -> Result<(), E> {
    rows.rows().try_for_each(|row| add(partial, row))
}

/// Adds each row to the partial that its number names.
#[inline(always)]
pub fn add_to_each<P, E>(to: Numbered<P, E>, add: impl Fn(&mut P, usize) -> Result<(), E>) {
    let Numbered { groups, numbers, first_row } = to;
    for (row, number) in numbers.iter().enumerate() {
        set_place(first_row + row as i64);
        // SAFETY: there is a group for every number.
        let group = unsafe { groups.get_unchecked_mut(*number as usize) };
        if let Ok(partial) = group
            && let Err(error) = add(partial, row)
        {
            *group = Err(error);
        }
    }
}

/// An error as text, which borrows from neither the partial nor the batch.
#[cold]
#[inline(never)]
pub fn message(error: impl Display) -> String {
    error.to_string()
}
