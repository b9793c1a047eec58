//! An exported `impl` block.

use crate::signature::Signature;
use crate::syntax::{Result, Tokens, error};
use proc_macro::{Delimiter, Span};

pub struct Block {
    pub attributes: Vec<Tokens>,
    pub ty: Tokens,
    /// It has no `Self`, which would mean nothing in the glue.
    body: Tokens,
}

impl Block {
    /// `tokens` follow the word `impl`.
    pub fn parse(attributes: Vec<Tokens>, mut tokens: Tokens) -> Result<Self> {
        if tokens.at("<") {
            return error(tokens.span(), "an exported impl block cannot be generic: name the types");
        }
        let ty = tokens.until(|rest| rest.at("for") || rest.at_group(Delimiter::Brace));
        match tokens.group(Delimiter::Brace) {
            Some(body) => Ok(Self { attributes, body: Tokens::new(body.with_self_as(&ty)), ty }),
            None => error(tokens.span(), "export the struct's own impl block, not that of a trait"),
        }
    }

    /// The function's name, which is the struct's in snake case, and where that is written.
    pub fn name(&self) -> (String, Span) {
        (snake_case(&self.ty.path().0), self.ty.span())
    }

    pub fn has(&self, method: &str) -> bool {
        self.find(method).is_some()
    }

    /// The method of that name, if any. Unless it `fits`, the error shows its `usage`.
    pub fn method(&self, name: &str, usage: &str, fits: impl Fn(&Signature) -> bool) -> Result<Option<Signature>> {
        let Some(mut tokens) = self.find(name) else { return Ok(None) };
        let method = Signature::parse(Vec::new(), &mut tokens)?;
        if method.receiver.is_none() || !fits(&method) {
            return error(method.name.span(), format!("write this method as `{usage}`"));
        }
        Ok(Some(method))
    }

    /// The body from a method's signature on.
    fn find(&self, name: &str) -> Option<Tokens> {
        let mut body = self.body.clone();
        loop {
            let mut ahead = body.clone();
            while ["const", "async", "unsafe"].iter().any(|word| ahead.eat(word)) {}
            if ahead.eat("fn") && ahead.at(name) {
                return Some(body);
            }
            body.pop()?;
        }
    }
}

/// `HTTPVisits` is `http_visits`.
fn snake_case(name: &str) -> String {
    let (letters, mut snake) = (name.chars().collect::<Vec<_>>(), String::new());
    for (i, letter) in letters.iter().enumerate() {
        let starts_word = i > 0
            && letter.is_uppercase()
            && letters[i - 1] != '_'
            && (!letters[i - 1].is_uppercase() || letters.get(i + 1).is_some_and(|next| next.is_lowercase()));
        snake.extend(starts_word.then_some('_').into_iter().chain(letter.to_lowercase()));
    }
    snake
}
