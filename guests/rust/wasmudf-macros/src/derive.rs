//! The derives `Row` and `State`.

use crate::options;
use crate::syntax::{Result, Tokens, error, plain_name};
use crate::template::{code, each, placed};
use proc_macro::{Delimiter, Ident, TokenStream};

struct Struct {
    name: Ident,
    lifetimes: Vec<Tokens>,
    fields: Vec<Field>,
}

struct Field {
    ident: Ident,
    /// As the host knows it.
    name: String,
    ty: Tokens,
    options: options::Field,
}

impl Field {
    /// The type that the host sees.
    fn column_type(&self) -> TokenStream {
        if self.options.to_bytes.is_some() { code!("::wasmudf::Binary") } else { self.ty.stream() }
    }

    /// An expression for a reference to the field's value, as its column's type.
    fn to_column(&self) -> TokenStream {
        let field = code!("&self.$ident", ident = self.ident);
        let Some(convert) = &self.options.to_bytes else { return field };
        let call = code!("&$sdk::to_bytes($name, $field, $f)", name = self.name, field, f = convert.stream());
        placed(call, convert.span())
    }

    /// The field's initialiser, from a call of that method of `Read` for its column's type.
    fn read(&self, call: TokenStream) -> TokenStream {
        let mut value = code!("<$ty as $sdk::Read<'__batch>>::$call", ty = self.column_type(), call);
        if let Some(convert) = &self.options.from_bytes {
            let call = "$sdk::from_bytes::<$ty, _>($name, &$value, $f)";
            value = code!(call, ty = self.ty.stream(), name = self.name, value, f = convert.stream());
        }
        let at = self.options.from_bytes.as_ref().unwrap_or(&self.ty).span();
        placed(code!("$ident: $value,", ident = self.ident, value), at)
    }
}

impl Struct {
    fn parse(item: TokenStream, keys: &[&str], usage: &str) -> Result<Self> {
        let mut tokens = Tokens::new(item);
        tokens.attributes();
        let Some(name) = tokens.eat("struct").then(|| tokens.ident()).flatten() else {
            return error(tokens.span(), "wasmudf derives only for structs: use a struct with named fields");
        };
        let lifetimes = tokens.lifetimes("the struct cannot be generic: name the types of its fields")?;
        let Some(body) = tokens.group(Delimiter::Brace).or(tokens.at(";").then(Tokens::default)) else {
            return error(tokens.span(), "write the struct with named fields, and no `where`");
        };
        let mut fields = Vec::<Field>::new();
        for mut ty in body.list() {
            let options = options::Field::parse(ty.attributes(), keys, usage)?;
            let ident = ty.ident().expect("the compiler has parsed the struct");
            ty.eat(":");
            ty.check_options()?;
            let (name, at) = options.name.clone().unwrap_or((plain_name(&ident), ident.span()));
            if fields.iter().any(|field| field.name == name) {
                return error(at, format!("two fields are named {name:?}: rename one"));
            }
            fields.push(Field { ident, name, ty, options });
        }
        Ok(Self { name, lifetimes, fields })
    }
}

pub fn row(item: TokenStream) -> Result<TokenStream> {
    let usage = r#"name = "id", or to_bytes = path and from_bytes = path"#;
    let Struct { name, lifetimes, fields } = Struct::parse(item, &["name", "to_bytes", "from_bytes"], usage)?;
    let all = |template: &str| {
        each(&fields, |i, field| {
            let code = code!(template, i, name = field.name, ty = field.column_type(), value = field.to_column());
            placed(code, field.ty.span())
        })
    };
    let template = "
        #[allow(clippy::all, clippy::undocumented_unsafe_blocks, dead_code, unused_unsafe, unused_variables)]
        const _: () = {
            // It comes first so that the first error for an unsupported type points at its field.
            fn __check<$generics>($checks) {}

            unsafe impl<$generics> ::wasmudf::Type for $name<$lifetimes> {
                type Cursor = ($cursors);
                type Plain = Self;
                const STRUCT: bool = true;

                fn field() -> ::wasmudf::Field {
                    ::wasmudf::Field::record(::std::vec![$declare])
                }

                #[inline]
                unsafe fn open(__array: &$sdk::ArrowArray) -> Self::Cursor {
                    unsafe { ($open) }
                }

                #[inline(always)]
                fn write(&self, __to: &mut $sdk::Builder) -> usize {
                    let (__fields, __row) = __to.begin_row();
                    unsafe { 1 $write }
                }

                #[inline]
                fn encode(&self, __to: &mut ::std::vec::Vec<u8>) {
                    $encode
                }
            }

            impl<'__batch, $generics> $sdk::Read<'__batch> for $name<$lifetimes> where $readable {
                #[inline(always)]
                unsafe fn read(__cursor: Self::Cursor, __row: usize, __owner: &'__batch $sdk::Owner) -> Self {
                    unsafe { Self { $read } }
                }

                #[inline]
                fn decode(__from: &mut &'__batch [u8]) -> Self {
                    Self { $decode }
                }
            }

            unsafe impl<$generics> ::wasmudf::Row for $name<$lifetimes> {
                type Columns = ($columns);

                #[inline]
                unsafe fn split(__rows: &$sdk::Slice) -> Self::Columns {
                    unsafe { ($split) }
                }

                fn slices(__columns: Self::Columns) -> ::std::vec::Vec<$sdk::Slice> {
                    ::std::vec![$slices]
                }
            }
        };";
    Ok(code!(
        template,
        name,
        generics = each(&lifetimes, |_, lifetime| code!("$it,", it = lifetime.stream())),
        lifetimes = each(lifetimes.clone(), |_, mut it| code!("$it,", it = it.until(|rest| rest.at(":")).stream())),
        checks = all("_: <$ty as ::wasmudf::Type>::Cursor,"),
        cursors = all("<$ty as ::wasmudf::Type>::Cursor,"),
        declare = all("::wasmudf::Field::of::<$ty>($name),"),
        open = all("<$ty as ::wasmudf::Type>::open(__array.child($i)),"),
        write = all("+ <$ty as ::wasmudf::Type>::write_field($value, &mut *__fields.add($i), __row)"),
        encode = all("<$ty as ::wasmudf::Type>::encode($value, __to);"),
        readable = all("$ty: $sdk::Read<'__batch>,"),
        read = each(&fields, |i, field| field.read(code!("read(__cursor.$i, __row, __owner)", i))),
        decode = each(&fields, |_, field| field.read(code!("decode(__from)"))),
        columns = all("::wasmudf::Column<<$ty as ::wasmudf::Type>::Plain>,"),
        split = all("::wasmudf::Column::from_slice(__rows.child($i)),"),
        slices = all("__columns.$i.into_slice(),"),
    ))
}

pub fn state(item: TokenStream) -> Result<TokenStream> {
    let Struct { name, lifetimes, fields } = Struct::parse(item, &["name", "ttl"], r#"name = "seen" or ttl = "1h""#)?;
    if let Some(lifetime) = lifetimes.first() {
        return error(lifetime.span(), "state outlives every batch: remove the lifetime, and use owned types");
    }
    let mut visits = TokenStream::new();
    for Field { ident, name, ty, options } in &fields {
        let (kind, args) = ty.path();
        if matches!((kind.as_str(), args.len()), ("Value" | "List", 1) | ("Map", 2)) {
            let ttl = code!(options.ttl_ms()?.to_string());
            visits.extend(code!("__each($name, $ttl, &mut self.$ident);", name, ttl, ident));
        } else if options.name.is_some() || options.ttl.is_some() {
            return error(ty.span(), "this field is not stored: make it a Value, List or Map, or remove its options");
        }
    }
    let template = "
        impl $sdk::State for $name {
            #[inline(always)]
            fn visit(&mut self, mut __each: impl FnMut(&str, i64, &mut dyn $sdk::Variable)) {
                $visits
            }
        }";
    Ok(code!(template, name, visits))
}
