//! Writes code from text with holes. What fills a hole keeps its place in the user's source, so
//! the compiler's errors point there.

use proc_macro::{Group, Literal, Span, TokenStream, TokenTree};

/// `code!("f($x)", x)` fills the hole `$x` with the variable `x`, and `x = value` with any value.
/// `$sdk` is the path of what the crate `wasmudf` keeps for its macros.
macro_rules! code {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($text:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::template::fill(
            $text.parse().expect("a template is made of tokens"),
            &[$((stringify!($name), $crate::template::Hole::tokens(&code!(@value $name $($value)?)))),*],
        )
    };
}
pub(crate) use code;

pub trait Hole {
    fn tokens(&self) -> TokenStream;
}

impl Hole for TokenStream {
    fn tokens(&self) -> TokenStream {
        self.clone()
    }
}

impl Hole for proc_macro::Ident {
    fn tokens(&self) -> TokenStream {
        TokenTree::from(self.clone()).into()
    }
}

impl Hole for str {
    fn tokens(&self) -> TokenStream {
        TokenTree::from(Literal::string(self)).into()
    }
}

impl Hole for String {
    fn tokens(&self) -> TokenStream {
        self.as_str().tokens()
    }
}

impl Hole for usize {
    fn tokens(&self) -> TokenStream {
        TokenTree::from(Literal::usize_unsuffixed(*self)).into()
    }
}

impl<T: Hole + ?Sized> Hole for &T {
    fn tokens(&self) -> TokenStream {
        T::tokens(self)
    }
}

pub fn fill(template: TokenStream, holes: &[(&str, TokenStream)]) -> TokenStream {
    let (mut filled, mut tokens) = (TokenStream::new(), template.into_iter());
    while let Some(token) = tokens.next() {
        filled.extend(match token {
            TokenTree::Punct(mark) if mark == '$' => match tokens.next().expect("a hole has a name").to_string() {
                name if name == "sdk" => code!("::wasmudf::__private"),
                name => holes.iter().find(|hole| hole.0 == name).expect("every hole is filled").1.clone(),
            },
            TokenTree::Group(group) => {
                TokenTree::from(Group::new(group.delimiter(), fill(group.stream(), holes))).into()
            }
            token => token.into(),
        });
    }
    filled
}

/// Joins the code that `write` gives for each item and its index.
pub fn each<T>(items: impl IntoIterator<Item = T>, mut write: impl FnMut(usize, T) -> TokenStream) -> TokenStream {
    items.into_iter().enumerate().map(|(index, item)| write(index, item)).collect()
}

/// Makes errors in the code point to a place in the user's source.
pub fn placed(code: TokenStream, at: Span) -> TokenStream {
    each(code, |_, mut token| {
        token.set_span(token.span().located_at(at));
        token.into()
    })
}
