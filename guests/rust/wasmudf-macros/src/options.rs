//! The options of `#[wasmudf::export(...)]` and `#[wasmudf(...)]`.

use crate::syntax::{Result, Tokens, error};
use proc_macro::{Delimiter, Span, TokenStream};

/// An option's text, and where it is written.
pub type Placed = (String, Span);

#[derive(Default)]
pub struct Export {
    pub name: Option<Placed>,
    pub args: Option<Placed>,
    pub schema: Option<Tokens>,
    pub volatile: Option<bool>,
}

impl Export {
    pub fn parse(options: TokenStream) -> Result<Self> {
        let usage = r#"name = "avg", args = "v, w", schema = path, volatile or pure"#;
        let mut export = Self::default();
        for (key, value) in pairs(Tokens::new(options), &["name", "args", "schema", "volatile", "pure"], usage)? {
            match key.as_str() {
                "name" => export.name = Some(text(value)?),
                "args" => export.args = Some(text(value)?),
                "schema" => export.schema = Some(value),
                _ if export.volatile.is_some() => return error(Span::call_site(), "give one of `volatile` and `pure`"),
                _ => export.volatile = Some(key == "volatile"),
            }
        }
        Ok(export)
    }
}

#[derive(Default)]
pub struct Field {
    pub name: Option<Placed>,
    pub ttl: Option<Placed>,
    pub to_bytes: Option<Tokens>,
    pub from_bytes: Option<Tokens>,
}

impl Field {
    pub fn parse(attributes: Vec<Tokens>, keys: &[&str], usage: &str) -> Result<Self> {
        let mut field = Self::default();
        for mut attribute in attributes {
            if !attribute.eat("wasmudf") {
                continue;
            }
            for (key, value) in pairs(attribute.group(Delimiter::Parenthesis).unwrap_or(attribute), keys, usage)? {
                match key.as_str() {
                    "name" => field.name = Some(text(value)?),
                    "ttl" => field.ttl = Some(text(value)?),
                    _ if text(value.clone()).is_ok() => return error(value.span(), "name the function without quotes"),
                    "to_bytes" => field.to_bytes = Some(value),
                    _ => field.from_bytes = Some(value),
                }
            }
        }
        if let (Some(lone), None) | (None, Some(lone)) = (&field.to_bytes, &field.from_bytes) {
            return error(lone.span(), "give both `to_bytes` and `from_bytes`");
        }
        Ok(field)
    }

    /// The TTL in milliseconds, or 0 for none.
    pub fn ttl_ms(&self) -> Result<i64> {
        let Some((text, at)) = &self.ttl else { return Ok(0) };
        let units = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
        let millis =
            units.iter().find_map(|(unit, each)| text.strip_suffix(unit)?.parse::<i64>().ok()?.checked_mul(*each));
        match millis {
            Some(millis @ 1..) => Ok(millis),
            _ => error(*at, r#"write a TTL as a whole number above 0 and one of ms, s, m, h or d, such as "90s""#),
        }
    }
}

fn pairs(options: Tokens, keys: &[&str], usage: &str) -> Result<Vec<(String, Tokens)>> {
    let mut pairs = Vec::new();
    for mut option in options.list() {
        let (at, key) = (option.span(), option.pop().map(|key| key.to_string()).unwrap_or_default());
        if !keys.contains(&key.as_str()) {
            return error(at, format!("unknown option `{key}`: use {usage}"));
        }
        if key == "volatile" || key == "pure" {
            if !option.is_empty() {
                return error(at, format!("the option `{key}` takes no value: write `volatile` or `pure`"));
            }
        } else if !option.eat("=") || option.is_empty() {
            return error(at, format!("the option `{key}` needs a value: use {usage}"));
        }
        if pairs.iter().any(|(earlier, _)| *earlier == key) {
            return error(at, format!("the option `{key}` is given twice: remove one"));
        }
        pairs.push((key, option));
    }
    Ok(pairs)
}

fn text(value: Tokens) -> Result<Placed> {
    let source = value.stream().to_string();
    match source.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if !text.contains('\\') => Ok((text.into(), value.span())),
        _ => error(value.span(), "put the value in double quotes, with no escapes"),
    }
}
