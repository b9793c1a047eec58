//! The macros of the `wasmudf` crate, which exports them.

mod block;
mod derive;
mod function;
mod mergeable;
mod options;
mod signature;
mod stateful;
mod syntax;
mod template;

use proc_macro::TokenStream;
use syntax::{Error, Tokens};

/// Exports a function, or the `impl` block of a stateful function or a mergeable aggregate. The
/// signature settles the eval type.
///
/// | Option | Gives |
/// |---|---|
/// | `name = "avg"` | The function's name |
/// | `args = "v, w"` | The names of its columns |
/// | `schema = path` | The function that computes the columns of a `Batch` result |
/// | `volatile`, `pure` | Whether a result can depend on more than the arguments |
#[proc_macro_attribute]
pub fn export(options: TokenStream, mut item: TokenStream) -> TokenStream {
    let glue = options::Export::parse(options).and_then(|options| {
        let mut tokens = Tokens::new(item.clone());
        let attributes = tokens.attributes();
        if tokens.eat("impl") {
            let block = block::Block::parse(attributes, tokens)?;
            let merges = !block.has("rows") && mergeable::METHODS.iter().any(|name| block.has(name));
            return if merges { mergeable::export(&options, &block) } else { stateful::export(&options, &block) };
        }
        function::export(&options, &signature::Signature::parse(attributes, &mut tokens)?)
    });
    item.extend(glue.unwrap_or_else(Error::into_tokens));
    item
}

/// Makes a struct a row, whose fields are columns. `#[wasmudf(name = "id")]` renames a field.
/// `#[wasmudf(to_bytes = f, from_bytes = g)]` makes a field of any type a binary column.
#[proc_macro_derive(Row, attributes(wasmudf))]
pub fn row(item: TokenStream) -> TokenStream {
    derive::row(item).unwrap_or_else(Error::into_tokens)
}

/// Makes a struct's `Value`, `List` and `Map` fields the variables of a stateful function.
/// `#[wasmudf(name = "seen", ttl = "1h")]` gives one its stored name and its time to live.
#[proc_macro_derive(State, attributes(wasmudf))]
pub fn state(item: TokenStream) -> TokenStream {
    derive::state(item).unwrap_or_else(Error::into_tokens)
}
