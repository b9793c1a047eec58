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
            groups.resize_with(groups.len().max(greatest(numbers) as usize + 1), || Ok(P::default()));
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

/// This pass is vectorised, and spares the loop over the rows a branch that is hard to predict.
#[inline(never)]
fn greatest(numbers: &[u32]) -> u32 {
    numbers.iter().fold(0, |greatest, number| greatest.max(*number))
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
#[inline(never)] // alone, the loop keeps its values in registers
pub fn add_to_each<P, E>(to: Numbered<P, E>, add: impl Fn(&mut P, usize) -> Result<(), E>) {
    let Numbered { groups, numbers, first_row } = to;
    let mut add_row = |row: usize, number: u32| {
        set_place(first_row + row as i64);
        // SAFETY: there is a group for every number.
        let group = unsafe { groups.get_unchecked_mut(number as usize) };
        if let Ok(partial) = group
            && let Err(error) = add(partial, row)
        {
            *group = Err(error);
        }
    };
    // Where the processor lets no load pass a store whose address is unknown, as on many shared machines, a row's number
    // would wait for that of the row before. So several are read at once.
    let (steps, rest) = numbers.as_chunks::<4>();
    for (step, &[a, b, c, d]) in steps.iter().enumerate() {
        add_row(4 * step, a);
        add_row(4 * step + 1, b);
        add_row(4 * step + 2, c);
        add_row(4 * step + 3, d);
    }
    for (i, &number) in rest.iter().enumerate() {
        add_row(4 * steps.len() + i, number);
    }
}

/// An error as text, which borrows from neither the partial nor the batch.
#[cold]
#[inline(never)]
pub fn message(error: impl Display) -> String {
    error.to_string()
}
