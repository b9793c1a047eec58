//! Lines for the host's log.

/// How much a log line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Detail for the function's author.
    Debug = -4,
    /// Normal progress.
    Info = 0,
    /// Something odd that the function can go on from.
    Warning = 4,
    /// Something that went wrong.
    Error = 8,
}

/// Writes a line to the host's log, or natively to standard error. Unlike `println!`, it has a level.
pub fn log(level: Level, line: &str) {
    if cfg!(target_arch = "wasm32") {
        // SAFETY: the host only reads the line, during the call.
        unsafe { crate::abi::log(level as i32, line.as_ptr(), line.len()) }
    } else {
        eprintln!("{level:?}: {line}");
    }
}
