//! Times arrow-udf's Wasm runtime on gcd(i, 2i). For each line of standard input, it prints one
//! call's share of the best turn as JSON.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use arrow_array::{ArrayRef, Int32Array, RecordBatch, cast::AsArray};
use arrow_schema::DataType::Int32;
use arrow_udf_runtime::wasm::Runtime;

// The same as in bench/timer, so that both sides get the same chances.
const ROWS: i32 = 1024;
const TURNS: u32 = 20;
const CALLS: u32 = 500;

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn main() -> Result<()> {
    let module = std::fs::read(std::env::args().nth(1).context("give the guest's .wasm file")?)?;
    let runtime = Runtime::new(&module)?;
    let gcd = runtime.find_function("gcd", vec![Int32, Int32], Int32)?;
    let a = Int32Array::from_iter_values(0..ROWS);
    let b = Int32Array::from_iter_values((0..ROWS).map(|i| 2 * i));
    let input = RecordBatch::try_from_iter([("a", Arc::new(a.clone()) as ArrayRef), ("b", Arc::new(b))])?;

    let mut output = runtime.call(&gcd, &input)?; // This starts the instance.
    for line in std::io::stdin().lines() {
        line?;
        let mut best = (f64::INFINITY, 0.0);
        for _ in 0..TURNS {
            let (cpu, start) = (cpu_seconds(), Instant::now());
            for _ in 0..CALLS {
                output = runtime.call(&gcd, &input)?;
            }
            let turn = (start.elapsed().as_secs_f64(), cpu_seconds() - cpu);
            ensure!(output.column(0).as_primitive_opt() == Some(&a), "gcd(i, 2i) is not i");
            if turn.0 < best.0 {
                best = turn;
            }
        }
        let calls = f64::from(CALLS);
        println!(r#"{{"wall_seconds": {:e}, "cpu_seconds": {:e}}}"#, best.0 / calls, best.1 / calls);
    }
    Ok(())
}
