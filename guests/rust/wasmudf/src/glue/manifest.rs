//! What a function declares, and its form in the manifest.

use super::call::{Call, Request};
use super::item::{Input, Item};
use super::mergeable::Partial;
use crate::field::Field;
use crate::state::State;
use crate::types::{Read, Type};
use std::fmt::Display;

type SchemaFn = fn(&Request) -> Result<Vec<Field>, String>;

/// An exported function, made anew for each binding.
pub struct Function {
    /// The members of its object in the manifest.
    members: Vec<String>,
    pub(super) result: Field,
    pub(super) schema: Option<SchemaFn>,
    pub(super) task: Box<dyn FnMut(&Call)>,
}

impl Function {
    /// A function that declares nothing but its result so far.
    pub fn new(name: &str, eval_type: &str, doc: &str, result: Field, task: impl FnMut(&Call) + 'static) -> Self {
        let doc: Vec<_> = doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        let declared = field(&result);
        Self { members: Vec::new(), result, schema: None, task: Box::new(task) }
            .with("name", quoted(name))
            .with("eval_type", quoted(eval_type))
            .with("doc", quoted(doc.join("\n").trim()))
            .with("result", declared)
    }

    fn with(mut self, key: &str, json: String) -> Self {
        self.members.push(format!("\"{key}\":{json}"));
        self
    }

    /// The field of a parameter that is one value.
    pub fn value<'a, T: Read<'a>>(name: &str) -> Field {
        Field::of::<T>(name)
    }

    /// Declares `args` or `constants`.
    pub fn fields(self, key: &str, fields: &[Field]) -> Self {
        self.with(key, list(fields.iter().map(field)))
    }

    /// Declares the parts of a tuple as `args`.
    pub fn args<I: Item>(self, names: &[&str]) -> Self {
        let fields: Vec<_> = I::field().children.into_iter().zip(names).map(|(f, name)| f.with_name(name)).collect();
        self.fields("args", &fields)
    }

    /// Declares `input`, `right` or `initial`.
    pub fn rows<I: Input>(self, key: &str) -> Self {
        self.with(key, field(&I::field()))
    }

    /// Declares a mergeable aggregate's partial result.
    pub fn partial<P: Partial>(self) -> Self {
        self.with("partial", field(&<P as Type>::field()))
    }

    /// Declares the key columns.
    pub fn key<'a, K: Read<'a>>(self, name: &str) -> Self {
        let fields = if K::STRUCT { <K as Type>::field().children } else { vec![Field::of::<K>(name)] };
        self.fields("key", &fields)
    }

    /// Declares `whole_groups` or `timers`.
    pub fn flag(self, key: &str) -> Self {
        self.with(key, "true".into())
    }

    /// Declares what the author says of the function.
    pub fn volatile(self, volatile: bool) -> Self {
        self.with("volatile", volatile.to_string())
    }

    /// Names what settles the result's columns at bind time.
    pub fn schema(self, schema: SchemaFn) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Declares the state variables.
    pub fn state<S: State>(self) -> Self {
        let (mut state, mut variables) = (S::default(), Vec::new());
        state.visit(|name, ttl_ms, variable| {
            let (kind, key, value) = variable.declare();
            let key = key.map(|key| format!(r#","key":{}"#, field(&key))).unwrap_or_default();
            let (name, value) = (quoted(name), field(&value));
            variables.push(format!(r#"{{"name":{name},"kind":"{kind}","ttl_ms":{ttl_ms},"value":{value}{key}}}"#));
        });
        self.with("state", list(variables.into_iter()))
    }
}

/// What a schema function may return.
#[diagnostic::on_unimplemented(message = "a schema function must return Vec<wasmudf::Field>, or a Result of that")]
pub trait IntoSchema {
    /// The columns, or the error's text.
    fn into_schema(self) -> Result<Vec<Field>, String>;
}

impl IntoSchema for Vec<Field> {
    fn into_schema(self) -> Result<Vec<Field>, String> {
        Ok(self)
    }
}

impl<E: Display> IntoSchema for Result<Vec<Field>, E> {
    fn into_schema(self) -> Result<Vec<Field>, String> {
        self.map_err(|error| error.to_string())
    }
}

pub(super) fn manifest(functions: impl Iterator<Item = Function>) -> String {
    format!(r#"{{"functions":{}}}"#, list(functions.map(|function| format!("{{{}}}", function.members.join(",")))))
}

fn field(of: &Field) -> String {
    let (name, format, children) = (quoted(&of.name), quoted(&of.format), list(of.children.iter().map(field)));
    format!(r#"{{"name":{name},"format":{format},"nullable":{},"children":{children}}}"#, of.nullable)
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

fn quoted(text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | ..' ' => json += &format!("\\u{:04x}", u32::from(c)),
            _ => json.push(c),
        }
    }
    json + "\""
}
