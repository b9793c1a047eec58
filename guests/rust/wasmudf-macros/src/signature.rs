//! A function's parameters and result, sorted by the forms that settle its eval type.

use crate::syntax::{Result, Tokens, error, plain_name};
use crate::template::code;
use proc_macro::{Delimiter, Ident, Span, TokenStream};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Column,
    /// A `Rows` or a `Batch`.
    Rows,
    Iterator,
}

impl Form {
    pub fn of(ty: &Tokens) -> Self {
        match ty.path() {
            (name, args) if name == "Column" && args.len() == 1 => Self::Column,
            (name, args) if name == "Rows" && args.len() == 1 || name == "Batch" && args.is_empty() => Self::Rows,
            _ => Self::Plain,
        }
    }
}

pub struct Param {
    pub name: String,
    pub form: Form,
    /// An iterator's item, and otherwise the type itself.
    pub ty: Tokens,
}

pub struct Returns {
    pub at: Span,
    fallible: bool,
    /// What a `Result` holds, or else the whole type. It is empty for `()`.
    pub value: Tokens,
    /// The item, if the value is an `impl Iterator`.
    pub item: Option<Tokens>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// `&mut self`.
    Mutable,
    Other,
}

pub struct Signature {
    pub attributes: Vec<Tokens>,
    pub name: Ident,
    pub receiver: Option<Receiver>,
    pub params: Vec<Param>,
    pub returns: Returns,
}

impl Signature {
    pub fn parse(attributes: Vec<Tokens>, tokens: &mut Tokens) -> Result<Self> {
        tokens.eat("const");
        if let Some(word) = ["async", "unsafe", "extern"].into_iter().find(|word| tokens.at(word)) {
            return error(tokens.span(), format!("an exported function cannot be `{word}`: remove that word"));
        }
        let Some(name) = tokens.eat("fn").then(|| tokens.ident()).flatten() else {
            return error(tokens.span(), "put #[wasmudf::export] on a function, or on the impl block of a struct");
        };
        tokens.lifetimes("an exported function cannot be generic: name the types, and write an iterator as `impl Iterator<Item = T>`")?;
        let (mut receiver, mut params) = (None, Vec::new());
        for mut param in tokens.group(Delimiter::Parenthesis).unwrap_or_default().list() {
            param.attributes();
            let mut pattern = param.until(|rest| rest.at(":"));
            if pattern.has("self") {
                let mutable = [&pattern, &param].iter().any(|part| part.has("&") && part.has("mut"));
                receiver = Some(if mutable { Receiver::Mutable } else { Receiver::Other });
                continue;
            }
            param.pop();
            pattern.eat("mut");
            let name = pattern.ident().filter(|_| pattern.is_empty()).map(|name| plain_name(&name)).unwrap_or_default();
            let name = match name.trim_start_matches('_') {
                "" => format!("arg{}", params.len() + 1),
                name => name.into(),
            };
            params.push(Param::new(name, param)?);
        }
        let ty = tokens.until(|rest| rest.at("where") || rest.at_group(Delimiter::Brace));
        let returns = Returns::new(ty, name.span())?;
        Ok(Self { attributes, name, receiver, params, returns })
    }
}

impl Param {
    fn new(name: String, ty: Tokens) -> Result<Self> {
        if let Some(item) = iterator_item(&ty)? {
            return Ok(Self { name, form: Form::Iterator, ty: item });
        }
        ty.check_options()?;
        let mut behind = ty.clone();
        if behind.eat("&") && Form::of(&behind) != Form::Plain {
            return error(ty.span(), "remove the `&`: a Column, Rows or Batch is a view, and is passed by value");
        }
        Ok(Self { name, form: Form::of(&ty), ty })
    }

    pub fn holds_rows(&self) -> bool {
        matches!(self.form, Form::Rows | Form::Iterator)
    }
}

impl Returns {
    fn new(mut ty: Tokens, otherwise: Span) -> Result<Self> {
        let at = if ty.eat("-") && ty.eat(">") { ty.span() } else { otherwise };
        let (fallible, mut value) = unwrap_result(ty);
        value.check_options()?;
        if tuple(&value).is_some_and(|parts| parts.is_empty()) {
            value = Tokens::default();
        }
        if tuple(&value).is_some() {
            return error(at, "a function cannot give a tuple: give a struct with #[derive(wasmudf::Row)]");
        }
        Ok(Self { at, fallible, item: iterator_item(&value)?, value })
    }

    /// Makes a call's value a `Result`.
    pub fn result(&self, call: TokenStream) -> TokenStream {
        if self.fallible { call } else { code!("$ok($call)", ok = infallible(), call) }
    }

    /// Like `result`, with an error turned into text.
    pub fn result_with_text(&self, call: TokenStream) -> TokenStream {
        if self.fallible { code!("$call.map_err($sdk::message)", call) } else { self.result(call) }
    }

    /// For a function that gives rows: the type of one piece of them, whether that comes in a
    /// `Result`, and whether there are several.
    fn pieces(&self) -> (Tokens, bool, bool) {
        let (name, args) = self.value.path();
        let contained = args.into_iter().next().filter(|_| name == "Vec" || name == "Option");
        let in_array = self.value.clone().group(Delimiter::Bracket).map(|mut array| array.until(|rest| rest.at(";")));
        match self.item.clone().or(contained).or(in_array).map(unwrap_result) {
            Some((fallible, piece)) => (piece, fallible, true),
            None => (self.value.clone(), false, false),
        }
    }

    pub fn piece(&self) -> Tokens {
        self.pieces().0
    }

    /// A statement that makes the call, and adds the rows that it gives, which are of type `piece`.
    pub fn put_rows(&self, call: TokenStream, piece: &Tokens) -> TokenStream {
        let result = self.result(call);
        if self.value.is_empty() {
            return code!("if let ::core::result::Result::Err(__error) = $result { __call.fail(&__error) }", result);
        }
        let (_, fallible, several) = self.pieces();
        let pieces = if several { code!("::core::iter::IntoIterator::into_iter") } else { code!("::core::iter::once") };
        let wrap = if fallible { code!("") } else { code!(".map($ok)", ok = infallible()) };
        let piece = piece.elided();
        code!("__call.put_all::<$piece>($result.map(|__rows| $pieces(__rows) $wrap));", piece, result, pieces, wrap)
    }
}

fn infallible() -> TokenStream {
    code!("::core::result::Result::<_, ::core::convert::Infallible>::Ok")
}

/// Aliases such as `io::Result<T>` and `ParseResult<T>` count too.
fn unwrap_result(ty: Tokens) -> (bool, Tokens) {
    let (name, args) = ty.path();
    match args.into_iter().find(|arg| !arg.at("'")) {
        Some(value) if name.ends_with("Result") => (true, value),
        _ => (false, ty),
    }
}

pub fn tuple(ty: &Tokens) -> Option<Vec<Tokens>> {
    ty.clone().group(Delimiter::Parenthesis).map(Tokens::list)
}

fn iterator_item(ty: &Tokens) -> Result<Option<Tokens>> {
    let mut bound = ty.clone();
    if !bound.eat("impl") {
        return Ok(None);
    }
    let (name, args) = bound.path();
    let mut item = args.into_iter().next().unwrap_or_default();
    if name.ends_with("Iterator") && item.eat("Item") && item.eat("=") {
        return Ok(Some(item));
    }
    error(
        ty.span(),
        "an exported function cannot be generic: the only `impl` type it may use is `impl Iterator<Item = T>`",
    )
}
