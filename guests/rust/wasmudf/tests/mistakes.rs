//! Each typical mistake gets a compile error that says what to change, at the line that has it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// A crate's source, whose last line holds the mistake, and what the error must say.
const MISTAKES: &[(&str, &str)] = &[
    ("#[export]\nfn f(c: char) -> i64 { 0 }", "use a number, bool, &str"),
    ("#[export]\nfn f(a: i64) -> usize { 0 }", "no column type for `usize`"),
    ("#[export]\nfn f(a: Column<char>) -> i64 { 0 }", "use numbers, bool, str in a Column"),
    ("#[derive(Row)]\nstruct S { c: char }", "no column type for `char`"),
    ("struct S; #[export]\nfn f(a: i64) -> S { S }", "add #[derive(wasmudf::Row)]"),
    ("#[export]\nfn f(a: impl Iterator<Item = &'static str>) -> i64 { 0 }", "use Text or String"),
    ("#[export]\nfn f(a: i64) -> Option<Option<i64>> { None }", "use Option<T>"),
    ("#[export]\nfn f(a: i64) {}", "must give a value"),
    ("#[export]\nfn f(a: i64) -> (i64, i64) { (a, a) }", "give a struct"),
    ("#[export]\nfn f(a: i64) -> impl Iterator<Item = i64> { 0..a }", "gives rows, and `i64` is not one"),
    ("#[export]\nfn f(a: i64) -> Column<i64> { todo!() }", "gives one value"),
    ("#[export]\nfn f(a: &Column<i64>) -> i64 { 0 }", "remove the `&`"),
    ("#[export]\nfn f(q: f64, a: Column<i64>) -> i64 { 0 }", "put columns first"),
    ("#[export]\nfn f(a: Column<i64>, q: f64, b: Column<i64>) -> i64 { 0 }", "only constants may come here"),
    ("#[export]\nfn f(rows: Rows<()>) -> Rows<()> { rows }", "key before its rows"),
    ("#[export]\nfn f(key: i64, rows: Batch) -> Batch { rows }", "schema = NAME"),
    ("#[export]\nasync fn f(a: i64) -> i64 { a }", "cannot be `async`"),
    ("#[export]\nstruct S;", "on the impl block"),
    ("#[export]\nfn f<T>(a: T) -> T { a }", "cannot be generic"),
    ("#[export]\nfn f(a: impl AsRef<str>) -> i64 { 0 }", "cannot be generic"),
    ("#[derive(Row)]\nstruct S<T> { a: T }", "cannot be generic"),
    ("#[derive(Row)]\nstruct S(i64);", "named fields"),
    ("#[derive(Row)]\nenum E { A }", "only for structs"),
    ("#[derive(Row)] struct S { a: i64,\n#[wasmudf(name = \"a\")] b: i64 }", "rename one"),
    ("mod a { #[wasmudf::export] fn f() -> i64 { 0 } } #[export]\nfn f() -> i64 { 1 }", "f__is_exported_twice__rename"),
    ("#[export] fn f() -> i64 { 0 }\n#[export(name = \"f\")] fn g() -> i64 { 1 }", "f__is_exported_twice__rename"),
    ("\n#[export(nme = \"g\")] fn f() -> i64 { 0 }", "unknown option `nme`: use name = "),
    ("\n#[export(pure, volatile)] fn f() -> i64 { 0 }", "give one of `volatile` and `pure`"),
    ("\n#[export(volatile = false)] fn f() -> i64 { 0 }", "takes no value"),
    ("\n#[export(name = g)] fn f() -> i64 { 0 }", "double quotes"),
    ("\n#[export(name = \"1st\")] fn f() -> i64 { 0 }", "starts with no digit"),
    ("\n#[export(args = \"a, b\")] fn f(a: i64) -> i64 { a }", "a name for each"),
    ("#[derive(Default, State)] struct S {\n#[wasmudf(ttl = \"soon\")] v: Value<i64> }", "ms, s, m, h or d"),
    ("#[derive(Default, State)] struct S {\n#[wasmudf(ttl = \"1s\")] v: i64 }", "make it a Value, List or Map"),
    ("#[derive(Default, State)]\nstruct S { v: Value<Option<i64>> }", "state cannot be an Option"),
    ("#[derive(Default, State)] struct S; #[export]\nimpl S {}", "needs the method `fn rows("),
    (
        "#[derive(Default, State)] struct S; #[export] impl S {\nfn rows(&mut self, key: i64) {} }",
        "write this method as",
    ),
    (
        "struct S; #[export]\nimpl S { fn rows(&mut self, _: &Context, _: i64, _: impl Iterator<Item = ()>) -> Vec<()> { vec![] } }",
        "add #[derive(Default, wasmudf::State)]",
    ),
    ("#[derive(Row)] struct S {\n#[wasmudf(to_bytes = f)] c: char }", "give both `to_bytes` and `from_bytes`"),
    ("#[derive(Row)] struct S {\n#[wasmudf(to_bytes = \"f\", from_bytes = g)] c: char }", "without quotes"),
    (
        "#[derive(Row)] struct S { #[wasmudf(to_bytes = |_| vec![],\nfrom_bytes = |_| 1_u8)] c: char }",
        "must give `char`",
    ),
    // Nothing that borrows from a batch can be kept past it.
    ("\n#[export] fn f(text: &'static str) -> i64 { 0 }", "borrow lasts for `'static`"),
    ("\n#[export] fn f(v: impl Iterator<Item = i64> + 'static) -> i64 { 0 }", "'static"),
    ("\nfn f(v: Column<i64>) -> &'static [i64] { v.values() }", "cannot return"),
];

/// A mergeable aggregate that compiles.
const MERGEABLE: &str = "#[derive(Default, Row)] struct S { n: i64 } #[export] impl S { \
    fn add(&mut self, v: i64) {} fn merge(&mut self, later: Self) {} fn result(&self) -> i64 { 0 } }";

/// A part of `MERGEABLE`, the mistake that takes its place and starts the last line, and what the error must say.
const NEAR_MISSES: &[(&str, &str, &str)] = &[
    ("#[derive(Default, Row)]", "#[derive(Row)]", "derive(Default, wasmudf::Row)"),
    ("#[derive(Default, Row)]", "#[derive(Default)]", "derive(Default, wasmudf::Row)"),
    ("{ n: i64 }", "{}", "in the struct's fields: add one"),
    ("impl S { fn add", "impl S { fn update", "needs the method `fn add("),
    ("add(&mut self", "add(self", "as `fn add(&mut self"),
    ("v: i64", "v: char", "use a number, bool, &str"),
    ("#[export] impl S { fn add(&mut self, v: i64", "#[export] impl S { fn add(&mut self, v: &'static str", "'static"),
    ("v: i64", "v: impl Iterator<Item = i64>", "only plain values, or only Columns"),
    ("v: i64", "v: Column<i64>, q: f64", "give constants to `result`"),
    ("v: i64) {}", "v: i64) -> i64 { v }", "`add` gives no value"),
    ("merge(&mut self, later: Self", "merge(&mut self, later: &Self", "as `fn merge(&mut self, later: Self)`"),
    ("merge(&mut self", "merge(&self", "as `fn merge(&mut self, later: Self)`"),
    ("Self) {}", "Self) -> Self { later }", "`merge` gives no value"),
    ("result(&self)", "result()", "as `fn result(&self) -> R`"),
    ("result(&self) -> i64 { 0 }", "result(&self) {}", "as `fn result(&self) -> R`"),
    ("&self)", "&self, w: Column<f64>)", "takes only constants"),
    ("-> i64", "-> usize", "no column type for `usize`"),
];

#[test]
fn mistakes_say_what_to_change() {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mistakes");
    fs::create_dir_all(dir.join("src")).unwrap();
    let package = "[package]\nname = 'udfs'\nedition = '2024'\n[lib]\ncrate-type = ['cdylib']\n[workspace]\n";
    let sdk = env!("CARGO_MANIFEST_DIR");
    fs::write(dir.join("Cargo.toml"), format!("{package}[dependencies]\nwasmudf = {{ path = {sdk:?} }}\n")).unwrap();

    let mut failures = String::new();
    let mistakes = MISTAKES.iter().map(|(source, advice)| (source.to_string(), advice));
    let near_misses =
        NEAR_MISSES.iter().map(|(right, wrong, advice)| (MERGEABLE.replace(right, &format!("\n{wrong}")), advice));
    for (source, advice) in mistakes.chain(near_misses) {
        fs::write(dir.join("src/lib.rs"), format!("#![allow(unused)] use wasmudf::*; {source}")).unwrap();
        let arguments = "build --quiet --offline --color never --target wasm32-wasip1 --target-dir target";
        let build = Command::new(env!("CARGO")).args(arguments.split(' ')).current_dir(&dir).output().unwrap();
        let errors = String::from_utf8_lossy(&build.stderr);
        let first = errors.split("\nerror").next().unwrap();
        if build.status.success() || !first.contains(advice) || !first.contains("--> src/lib.rs:2:") {
            failures += &format!("{source}\nshould say {advice:?} at line 2, but gave:\n{first}\n\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
