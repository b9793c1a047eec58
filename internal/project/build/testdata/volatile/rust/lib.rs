use std::collections::HashMap;
use std::hint::black_box;
use wasmudf::{Column, export};

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn random_get(at: *mut i64, len: usize) -> i32;
}

fn draw() -> i64 {
    let mut n = 0;
    unsafe { random_get(&mut n, 8) };
    n
}

#[export]
fn plain(text: &str) -> String {
    let words: HashMap<_, _> = text.split(' ').zip(0..).collect();
    println!("{words:?}");
    format!("{:?} {:?}", words["a"], std::fs::read_to_string(text))
}

#[export]
fn noise(n: i64) -> i64 {
    n ^ draw()
}

#[export(name = "clock")]
fn now(n: i64) -> i64 {
    n + std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64
}

#[export]
fn indirect(n: i64) -> i64 {
    n ^ black_box::<&dyn Fn() -> i64>(&draw)()
}

#[export(volatile)]
fn said_volatile(n: i64) -> i64 {
    n
}

#[export(pure)]
fn said_pure(n: i64) -> i64 {
    draw();
    n
}

#[export]
fn pieces(v: impl Iterator<Item = Column<i64>>) -> impl Iterator<Item = Column<i64>> {
    v
}

#[export(pure)]
fn pure_pieces(v: impl Iterator<Item = Column<i64>>) -> impl Iterator<Item = Column<i64>> {
    v
}
