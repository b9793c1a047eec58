//! Names and types of columns, and their form in the Arrow C Data Interface.

use crate::abi::ArrowSchema;
use crate::types::Type;
use std::ffi::{CStr, CString, c_char};
use std::fmt;
use std::ptr::{null, null_mut};

const NULLABLE: i64 = 2;
const KEYS_SORTED: i64 = 4;

/// A column's name and type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) format: String,
    pub(crate) nullable: bool,
    pub(crate) children: Vec<Field>,
    keys_sorted: bool,
    /// As the C interface encodes it, or empty.
    metadata: Vec<u8>,
}

/// How a type's values lie in memory.
#[derive(Clone, Copy)]
pub(crate) enum Layout {
    Null,
    Bits,
    /// So many bytes a row.
    Fixed(usize),
    Bytes,
    List,
    /// So many rows of each child a row: a struct or a fixed-size list.
    Nested(usize),
}

impl Field {
    /// A field of type `T`, which is nullable if `T` is an `Option`.
    pub fn of<T: Type + ?Sized>(name: &str) -> Self {
        T::field().with_name(name)
    }

    /// The same type under another name.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type, as a format string of the Arrow C Data Interface.
    pub fn format(&self) -> &str {
        &self.format
    }

    /// Whether the column may hold nulls.
    pub fn is_nullable(&self) -> bool {
        self.nullable
    }

    /// A struct's fields, a list's item or a map's entries.
    pub fn children(&self) -> &[Field] {
        &self.children
    }

    pub(crate) fn new(format: &str, children: Vec<Field>) -> Self {
        let (name, metadata) = Default::default();
        Self { name, format: format.into(), nullable: false, children, keys_sorted: false, metadata }
    }

    #[doc(hidden)]
    pub fn record(children: Vec<Field>) -> Self {
        Self::new("+s", children)
    }

    pub(crate) fn or_null(self) -> Self {
        Self { nullable: true, ..self }
    }

    /// Whether the types are the same, apart from nullability and the names in a list or map.
    pub(crate) fn same_type(&self, other: &Field) -> bool {
        let (parts, others) = (self.parts(), other.parts());
        self.format == other.format
            && parts.len() == others.len()
            && parts.iter().zip(others).all(|(a, b)| (self.format != "+s" || a.name == b.name) && a.same_type(b))
    }

    /// The children, or a map's key and value.
    fn parts(&self) -> &[Field] {
        match &self.children[..] {
            [entries] if self.format == "+m" => &entries.children,
            children => children,
        }
    }

    /// The type for a message. A rare one is given by its format.
    pub(crate) fn spelling(&self) -> String {
        let word = match self.format.as_str() {
            "n" => "null",
            "b" => "bool",
            "c" => "int8",
            "s" => "int16",
            "i" => "int32",
            "l" => "int64",
            "C" => "uint8",
            "S" => "uint16",
            "I" => "uint32",
            "L" => "uint64",
            "e" => "float16",
            "f" => "float32",
            "g" => "float64",
            "u" => "string",
            "z" => "binary",
            "tdD" => "date32",
            "tsu:" => "timestamp[us]",
            "tsu:UTC" => "timestamp[us, UTC]",
            "tDu" => "duration[us]",
            "+l" => "list",
            "+m" => "map",
            "+s" => {
                let fields: Vec<_> = self.children.iter().map(|f| format!("{} {}", f.name, f.spelling())).collect();
                return format!("({})", fields.join(", "));
            }
            other => &format!("Arrow format {other}"),
        };
        let parts: Vec<_> = self.parts().iter().map(Self::spelling).collect();
        if parts.is_empty() { word.into() } else { format!("{word}<{}>", parts.join(", ")) }
    }

    pub(crate) fn layout(&self) -> Layout {
        self.known_layout().expect("fields are checked when they are made")
    }

    pub(crate) fn known_layout(&self) -> Option<Layout> {
        let (kind, detail) = self.format.split_once(':').unwrap_or((&self.format, ""));
        Some(match kind {
            "n" => Layout::Null,
            "b" => Layout::Bits,
            "u" | "z" => Layout::Bytes,
            "+l" | "+m" => Layout::List,
            "+s" => Layout::Nested(1),
            "+w" => Layout::Nested(detail.parse().ok()?),
            "w" => Layout::Fixed(detail.parse().ok()?),
            "d" => Layout::Fixed(detail.split(',').nth(2).unwrap_or("128").parse::<usize>().ok()? / 8),
            "c" | "C" => Layout::Fixed(1),
            "s" | "S" | "e" => Layout::Fixed(2),
            "i" | "I" | "f" | "tdD" | "tts" | "ttm" | "tiM" => Layout::Fixed(4),
            "tin" => Layout::Fixed(16),
            "l" | "L" | "g" => Layout::Fixed(8),
            _ if kind.starts_with('t') => Layout::Fixed(8),
            _ => return None,
        })
    }

    /// # Safety
    /// The schema must be valid.
    pub(crate) unsafe fn import(schema: &ArrowSchema) -> Self {
        // SAFETY: a valid schema has C strings or nulls, its children, and well-formed metadata.
        unsafe {
            let text = |at: *const c_char| match at.is_null() {
                true => String::new(),
                false => CStr::from_ptr(at).to_string_lossy().into_owned(),
            };
            let mut metadata = Vec::new();
            if !schema.metadata.is_null() {
                let number = |at| schema.metadata.add(at).cast::<u32>().read_unaligned() as usize;
                let len = (0..2 * number(0)).fold(4, |at, _| at + 4 + number(at));
                metadata.extend_from_slice(std::slice::from_raw_parts(schema.metadata, len));
            }
            let children = 0..schema.n_children as usize;
            Self {
                name: text(schema.name),
                // A dictionary's format is that of its indices, which must not pass for its values.
                format: if schema.dictionary.is_null() { text(schema.format) } else { "dictionary".into() },
                nullable: schema.flags & NULLABLE != 0,
                keys_sorted: schema.flags & KEYS_SORTED != 0,
                children: children.map(|i| Self::import(&**schema.children.add(i))).collect(),
                metadata,
            }
        }
    }

    pub(crate) fn export(&self) -> ExportedSchema {
        let text = |text: &str| CString::new(text).expect("a column's name may not hold a NUL");
        let texts = [&self.format, &self.name].map(|each| text(each).into_bytes_with_nul());
        let metadata = self.metadata.clone();
        let children: Vec<_> = self.children.iter().map(Self::export).collect();
        let pointers: Vec<_> = children.iter().map(|child| &raw const child.raw).collect();
        let raw = ArrowSchema {
            format: texts[0].as_ptr().cast(),
            name: texts[1].as_ptr().cast(),
            metadata: if metadata.is_empty() { null() } else { metadata.as_ptr() },
            flags: i64::from(self.nullable) * NULLABLE + i64::from(self.keys_sorted) * KEYS_SORTED,
            n_children: children.len() as i64,
            children: pointers.as_ptr(),
            dictionary: null(),
            release: None,
            private_data: null_mut(),
        };
        ExportedSchema { raw, _texts: texts, _metadata: metadata, _children: children, _pointers: pointers }
    }
}

/// An `ArrowSchema`, with the heap memory that it points into.
pub(crate) struct ExportedSchema {
    pub raw: ArrowSchema,
    _texts: [Vec<u8>; 2],
    _metadata: Vec<u8>,
    _children: Vec<ExportedSchema>,
    _pointers: Vec<*const ArrowSchema>,
}

/// A column is missing, has another type or length than was asked for, or has a null where its
/// type has no `Option`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError(pub(crate) String);

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SchemaError {}
