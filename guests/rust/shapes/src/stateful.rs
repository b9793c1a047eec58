//! State that takes several pages, many timers, clocks and constants.

use wasmudf::{Context, Duration, List, Map, Row, State, Timestamp, Value, export};

#[derive(Default, State)]
struct Hoard {
    #[wasmudf(name = "note")]
    long: Value<String>,
    items: List<String>,
    squares: Map<i64, i64>,
}

#[derive(Row)]
struct Stock {
    long: i64,
    items: i64,
    squares: i64,
    timers: i64,
}

#[export]
impl Hoard {
    fn rows(&mut self, ctx: &Context, _id: i64, _: impl Iterator<Item = ()>, size: i64) -> Result<(), &'static str> {
        let now = ctx.processing_time.ok_or("there is no clock")?;
        self.long.set("x".repeat(size as usize));
        for n in 0..size {
            self.items.push("y".repeat((size - n) as usize));
            self.squares.insert(&n, n * n);
        }
        self.squares.remove(&2);
        (1..=6).for_each(|n| ctx.set_timer(now + Duration::from_secs(n)));
        Ok(())
    }

    fn timer(&mut self, ctx: &Context, _id: i64, at: Timestamp) -> Option<Stock> {
        let stock = Stock {
            long: self.long.get()?.len() as i64,
            items: self.items.iter().map(|item| item.len() as i64).sum(),
            squares: self.squares.iter().filter(|(n, square)| n * n == *square).count() as i64,
            timers: ctx.timers().filter(|later| *later > at).count() as i64,
        };
        self.long.clear();
        Some(stock)
    }
}

#[derive(Default, State)]
struct Replaced {
    count: Value<i64>,
}

#[export]
impl Replaced {
    fn rows(&mut self, _: &Context, _id: i64, _: impl Iterator<Item = ()>) -> Option<Stock> {
        *self = Self::default();
        None
    }
}

type Count = Value<i64>;

#[derive(Default, State)]
struct Aliased {
    count: Count,
}

#[export]
impl Aliased {
    fn rows(&mut self, _: &Context, id: i64, _: impl Iterator<Item = ()>) -> Option<Stock> {
        self.count.set(id);
        None
    }
}
