//! The little of Rust's syntax that the macros need to read.

use crate::template::{code, each, placed};
use proc_macro::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use std::collections::VecDeque;

pub struct Error(Span, String);

pub type Result<T> = std::result::Result<T, Error>;

pub fn error<T>(at: Span, message: impl Into<String>) -> Result<T> {
    Err(Error(at, message.into()))
}

impl Error {
    pub fn into_tokens(self) -> TokenStream {
        placed(code!("::core::compile_error! { $message }", message = self.1), self.0)
    }
}

/// Tokens that are read from the front.
#[derive(Clone, Default)]
pub struct Tokens(VecDeque<TokenTree>);

impl Tokens {
    /// Opens the invisible groups in which a `macro_rules!` passes on its fragments.
    pub fn new(stream: TokenStream) -> Self {
        let opened = stream.into_iter().flat_map(|token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => Self::new(group.stream()).0,
            token => [token].into(),
        });
        Self(opened.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn span(&self) -> Span {
        self.0.front().map_or(Span::call_site(), TokenTree::span)
    }

    pub fn stream(&self) -> TokenStream {
        self.0.iter().cloned().collect()
    }

    pub fn pop(&mut self) -> Option<TokenTree> {
        self.0.pop_front()
    }

    /// Whether the next token is that word or mark.
    pub fn at(&self, text: &str) -> bool {
        self.0.front().is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
    }

    /// Whether any token outside of groups is that word or mark.
    pub fn has(&self, text: &str) -> bool {
        self.0.iter().any(|token| token.to_string() == text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text) && self.pop().is_some()
    }

    pub fn ident(&mut self) -> Option<Ident> {
        let Some(TokenTree::Ident(ident)) = self.0.front().cloned() else { return None };
        self.pop();
        Some(ident)
    }

    pub fn at_group(&self, delimiter: Delimiter) -> bool {
        matches!(self.0.front(), Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
    }

    /// The inside of the next token, if that is such a group.
    pub fn group(&mut self, delimiter: Delimiter) -> Option<Self> {
        match self.at_group(delimiter).then(|| self.pop())?? {
            TokenTree::Group(group) => Some(Self::new(group.stream())),
            _ => None,
        }
    }

    /// Reads attributes and a visibility, and gives the inside of each attribute.
    pub fn attributes(&mut self) -> Vec<Self> {
        let mut attributes = Vec::new();
        while self.eat("#") {
            self.eat("!");
            attributes.extend(self.group(Delimiter::Bracket));
        }
        if self.eat("pub") {
            self.group(Delimiter::Parenthesis);
        }
        attributes
    }

    /// Takes tokens up to where `end` holds, outside of angle brackets.
    pub fn until(&mut self, end: impl Fn(&Self) -> bool) -> Self {
        let (mut taken, mut depth) = (VecDeque::new(), 0);
        loop {
            let arrow = matches!(taken.back(), Some(TokenTree::Punct(p)) if *p == '-' && p.spacing() == Spacing::Joint);
            if self.is_empty() || depth <= 0 && !arrow && end(self) {
                return Self(taken);
            }
            depth += i32::from(self.at("<")) - i32::from(self.at(">") && !arrow);
            taken.extend(self.pop());
        }
    }

    /// The parts between commas.
    pub fn list(mut self) -> Vec<Self> {
        let mut parts = Vec::new();
        while !self.is_empty() {
            parts.push(self.until(|rest| rest.at(",")));
            self.pop();
        }
        parts
    }

    /// The parts of `<A, B>`, if that comes next.
    pub fn angled(&mut self) -> Vec<Self> {
        if !self.eat("<") {
            return Vec::new();
        }
        let inside = self.until(|rest| rest.at(">"));
        self.pop();
        inside.list()
    }

    /// Reads generic parameters, which must be lifetimes.
    pub fn lifetimes(&mut self, advice: &str) -> Result<Vec<Self>> {
        let parameters = self.angled();
        match parameters.iter().find(|parameter| !parameter.at("'")) {
            Some(generic) => error(generic.span(), advice),
            None => Ok(parameters),
        }
    }

    /// For a type such as `a::Name<A, B>`, its last name and its arguments.
    pub fn path(&self) -> (String, Vec<Self>) {
        let (mut rest, mut name) = (self.clone(), String::new());
        loop {
            while rest.eat(":") {}
            match rest.ident() {
                Some(ident) => name = ident.to_string(),
                None => return (name, rest.angled()),
            }
        }
    }

    /// Finds an `Option` where no null can be. The SDK asserts the same, but cannot name the line.
    pub fn check_options(&self) -> Result<()> {
        let (name, args) = self.path();
        match (name.as_str(), args.iter().find(|arg| arg.path().0 == "Option")) {
            ("Option", Some(inner)) => error(inner.span(), "a column has only one kind of null: use Option<T>"),
            ("Value" | "List" | "Map", Some(inner)) => {
                error(inner.span(), "state cannot be an Option: clear the variable, or put the Option in a struct")
            }
            _ => args.iter().try_for_each(Self::check_options),
        }
    }

    /// The type as it is written outside its item, where the lifetimes that it names are unknown.
    pub fn elided(&self) -> TokenStream {
        let mut in_lifetime = false;
        let tokens = self.0.iter().map(|token| {
            let named = std::mem::replace(&mut in_lifetime, matches!(token, TokenTree::Punct(mark) if *mark == '\''));
            match token {
                TokenTree::Ident(name) if named && name.to_string() != "static" => Ident::new("_", name.span()).into(),
                TokenTree::Group(group) => refilled(group, Self::new(group.stream()).elided()),
                token => token.clone(),
            }
        });
        tokens.collect()
    }

    /// The tokens with a type in the place of each `Self`.
    pub fn with_self_as(&self, ty: &Self) -> TokenStream {
        each(&self.0, |_, token| match token {
            TokenTree::Ident(name) if name.to_string() == "Self" => placed(ty.stream(), name.span()),
            TokenTree::Group(group) => refilled(group, Self::new(group.stream()).with_self_as(ty)).into(),
            token => token.clone().into(),
        })
    }
}

fn refilled(group: &Group, inside: TokenStream) -> TokenTree {
    let mut refilled = Group::new(group.delimiter(), inside);
    refilled.set_span(group.span());
    refilled.into()
}

/// An identifier as the host knows it.
pub fn plain_name(ident: &Ident) -> String {
    ident.to_string().trim_start_matches("r#").into()
}

/// An expression for the text of the doc comments among attributes.
pub fn doc(attributes: &[Tokens]) -> TokenStream {
    let lines = attributes.iter().cloned().filter_map(|mut attribute| {
        (attribute.eat("doc") && attribute.eat("=")).then(|| code!(r#"$line, "\n","#, line = attribute.stream()))
    });
    code!("::core::concat!($lines)", lines = lines.collect::<TokenStream>())
}
