//! A stateful function's clocks and timers.

use crate::abi;
use crate::glue::place;
use crate::types::Timestamp;
use std::cell::RefCell;
use std::collections::BTreeSet;

/// The micro-batch's clocks, and the timers of the key that is being evaluated.
///
/// The default is for unit tests. It has no clocks until they are set, and keeps timers in memory.
/// Nothing fires them: the test calls the function's `timer` itself.
#[derive(Debug)]
pub struct Context {
    /// The micro-batch's time, if the run has a time mode.
    pub processing_time: Option<Timestamp>,
    /// The event time that the input is taken to have reached, once there is one.
    pub watermark: Option<Timestamp>,
    timers: Timers,
}

#[derive(Debug)]
enum Timers {
    Host,
    Undeclared,
    Memory(RefCell<BTreeSet<i64>>),
}

impl Default for Context {
    fn default() -> Self {
        Self { processing_time: None, watermark: None, timers: Timers::Memory(RefCell::default()) }
    }
}

impl Context {
    pub(crate) fn hosted(processing_time: i64, watermark: i64, timers: bool) -> Self {
        let clock = |millis| (millis != abi::NO_CLOCK).then(|| Timestamp::from_millis(millis));
        let timers = if timers { Timers::Host } else { Timers::Undeclared };
        Self { processing_time: clock(processing_time), watermark: clock(watermark), timers }
    }

    /// Asks for a call of `timer` for this key, once the run's clock has reached `at`. The time is
    /// cut to the earlier millisecond, and setting it twice is once.
    #[track_caller]
    pub fn set_timer(&self, at: Timestamp) {
        match self.memory() {
            Some(timers) => _ = timers.borrow_mut().insert(at.millis()),
            // SAFETY: the call takes no pointers.
            None => unsafe { abi::timer_set(place(), at.millis()) },
        }
    }

    /// Deletes the key's timer for that millisecond, if it has one.
    #[track_caller]
    pub fn delete_timer(&self, at: Timestamp) {
        match self.memory() {
            Some(timers) => _ = timers.borrow_mut().remove(&at.millis()),
            // SAFETY: the call takes no pointers.
            None => unsafe { abi::timer_delete(place(), at.millis()) },
        }
    }

    /// The key's timers as they are now, ascending.
    #[track_caller]
    pub fn timers(&self) -> impl ExactSizeIterator<Item = Timestamp> + use<> {
        // A key seldom has more than a few, and those need no allocation.
        let (mut few, mut many) = ([0; 4], Vec::new());
        let count = match self.memory() {
            Some(timers) => {
                many.extend(timers.borrow().iter());
                many.len()
            }
            // SAFETY: the host writes no more than the room that it is told of.
            None => unsafe {
                let count = abi::timer_list(place(), few.as_mut_ptr(), few.len());
                if count > few.len() {
                    many.resize(count, 0);
                    abi::timer_list(place(), many.as_mut_ptr(), count);
                }
                count
            },
        };
        (0..count).map(move |i| Timestamp::from_millis(if many.is_empty() { few[i] } else { many[i] }))
    }

    #[track_caller]
    fn memory(&self) -> Option<&RefCell<BTreeSet<i64>>> {
        match &self.timers {
            Timers::Host => None,
            Timers::Undeclared => panic!("a function that uses timers needs a method `timer`"),
            Timers::Memory(timers) => Some(timers),
        }
    }
}
