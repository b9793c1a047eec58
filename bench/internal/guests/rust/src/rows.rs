//! The same six stateful functions for each of four schemas. Where a function has no use for a row,
//! `black_box` keeps the compiler from skipping the building of it.

use std::hint::black_box;

use wasmudf::{Binary, Context, Row, State, Text, Value, export};

#[derive(Row)]
struct Count {
    key: i32,
    n: i32,
}

#[derive(Row)]
struct Inner {
    col_0: i32,
    col_1: Text,
    col_2: Binary,
}

fn count<R>(rows: impl Iterator<Item = R>) -> i32 {
    let mut n = 0;
    for row in rows {
        black_box(row);
        n += 1;
    }
    n
}

macro_rules! row_functions {
    (
        $row:ident { $($field:ident: $type:ty,)* }
        $count:ident $count_init:ident $identity:ident $identity_init:ident $rebuild:ident $rebuild_init:ident
    ) => {
        #[derive(Row)]
        struct $row {
            key: i32,
            $($field: $type,)*
        }

        #[derive(Default, State)]
        struct $count {}

        #[export]
        impl $count {
            fn rows(&mut self, _: &Context, key: i32, rows: impl Iterator<Item = $row>) -> Count {
                Count { key, n: count(rows) }
            }
        }

        #[derive(Default, State)]
        struct $count_init {
            initial: Value<i32>,
        }

        #[export]
        impl $count_init {
            fn initial_state(&mut self, _: &Context, _: i32, row: $row) {
                black_box(row);
                self.initial.set(self.initial.get().unwrap_or(0) + 1);
            }

            fn rows(&mut self, _: &Context, key: i32, rows: impl Iterator<Item = $row>) -> impl Iterator<Item = Count> {
                [self.initial.get().unwrap_or(0), count(rows)].into_iter().map(move |n| Count { key, n })
            }
        }

        #[derive(Default, State)]
        struct $identity {}

        #[export]
        impl $identity {
            fn rows(&mut self, _: &Context, _: i32, rows: impl Iterator<Item = $row>) -> impl Iterator<Item = $row> {
                rows
            }
        }

        #[derive(Default, State)]
        struct $identity_init {}

        #[export]
        impl $identity_init {
            fn initial_state(&mut self, _: &Context, _: i32, row: $row) {
                black_box(row);
            }

            fn rows(&mut self, _: &Context, _: i32, rows: impl Iterator<Item = $row>) -> impl Iterator<Item = $row> {
                rows
            }
        }

        #[derive(Default, State)]
        struct $rebuild {}

        #[export]
        impl $rebuild {
            fn rows(&mut self, _: &Context, _: i32, rows: impl Iterator<Item = $row>) -> impl Iterator<Item = $row> {
                rows.map(|row| $row { key: row.key, $($field: row.$field,)* })
            }
        }

        #[derive(Default, State)]
        struct $rebuild_init {}

        #[export]
        impl $rebuild_init {
            fn initial_state(&mut self, _: &Context, _: i32, row: $row) {
                black_box(row);
            }

            fn rows(&mut self, _: &Context, _: i32, rows: impl Iterator<Item = $row>) -> impl Iterator<Item = $row> {
                rows.map(|row| $row { key: row.key, $($field: row.$field,)* })
            }
        }
    };
}

row_functions! {
    Numeric { col_1: i32, col_2: f64, col_3: i32, col_4: f64, col_5: i32, }
    CountNumeric CountNumericInit IdentityNumeric IdentityNumericInit RebuildNumeric RebuildNumericInit
}

row_functions! {
    Wide {
        col_1: i32, col_2: f64, col_3: i32, col_4: f64, col_5: i32,
        col_6: f64, col_7: i32, col_8: f64, col_9: i32, col_10: f64,
        col_11: i32, col_12: f64, col_13: i32, col_14: f64, col_15: i32,
        col_16: f64, col_17: i32, col_18: f64, col_19: i32, col_20: f64,
    }
    CountWide CountWideInit IdentityWide IdentityWideInit RebuildWide RebuildWideInit
}

row_functions! {
    Mixed { col_1: i32, col_2: Text, col_3: Binary, col_4: bool, col_5: i32, }
    CountMixed CountMixedInit IdentityMixed IdentityMixedInit RebuildMixed RebuildMixedInit
}

row_functions! {
    Nested { col_1: i32, col_2: Inner, col_3: i32, col_4: Inner, }
    CountNested CountNestedInit IdentityNested IdentityNestedInit RebuildNested RebuildNestedInit
}
