//! What the standard library can and cannot do in the sandbox.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::time::{Duration, Instant};
use wasmudf::export;

#[export]
fn time_passes(ms: u64) -> bool {
    let (start, pause) = (Instant::now(), Duration::from_millis(ms));
    std::thread::sleep(pause);
    println!("slept");
    start.elapsed() >= pause
}

#[export]
fn listing(folder: &str) -> io::Result<String> {
    let describe = |entry: fs::DirEntry| Ok(format!("{}:{}", entry.file_name().display(), entry.metadata()?.len()));
    Ok(fs::read_dir(folder)?.map(|entry| describe(entry?)).collect::<io::Result<Vec<_>>>()?.join(" "))
}

#[export]
fn tail(path: &str, bytes: i64) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::End(-bytes))?;
    Ok(io::read_to_string(file)?.trim().to_owned())
}

#[export]
fn can_spawn(n: i64) -> bool {
    std::thread::Builder::new().spawn(move || n).is_ok()
}

#[export]
fn refusal(act: &str) -> Option<String> {
    let error = match act {
        "write" => fs::write("new.csv", "").err(),
        "missing" => fs::read("missing.csv").err(),
        "socket" => std::net::TcpListener::bind("127.0.0.1:0").err(),
        _ => None,
    };
    Some(format!("{:?}", error?.kind()))
}
