//! Builds an Arrow array of any type, in buffers that are kept from one batch to the next.

use crate::abi::{ArrowArray, bit};
use crate::buffer::Buffer;
use crate::field::{Field, Layout};
use crate::types::Primitive;
use std::ptr::null;

/// The size of a `Decimal`.
const WIDEST_PRIMITIVE: usize = 16;

#[inline]
fn offset(end: usize) -> i32 {
    i32::try_from(end).expect("a column is larger than 2 GiB")
}

/// An array being built. `Type::write` knows which of its methods suit a type.
///
/// A struct makes room in all its fields at once, and they `set` their values with no check and no
/// count. Such a field's length lags until the struct calls `count_fields`.
pub struct Builder {
    layout: Layout,
    nullable: bool,
    len: usize,
    /// For a struct, how many rows its fields have room for.
    room: usize,
    null_count: usize,
    /// Reaches only to the last null, so that valid rows cost nothing.
    validity: Vec<u8>,
    bits: Vec<u8>,
    offsets: Vec<i32>,
    values: Buffer,
    children: Vec<Builder>,
    raw: ArrowArray,
    raw_buffers: [*const u8; 3],
    raw_children: Vec<*const ArrowArray>,
}

impl Builder {
    pub(crate) fn new(field: &Field) -> Self {
        Self {
            layout: field.layout(),
            nullable: field.nullable,
            len: 0,
            room: 0,
            null_count: 0,
            validity: Vec::new(),
            bits: Vec::new(),
            offsets: vec![0],
            values: Buffer::default(),
            children: field.children.iter().map(Self::new).collect(),
            raw: ArrowArray::EMPTY,
            raw_buffers: [null(); 3],
            raw_children: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The builder of a field, or of a list's items.
    #[inline]
    pub fn child(&mut self, index: usize) -> &mut Builder {
        &mut self.children[index]
    }

    /// Adds a row to a struct, and gives its fields and its index. Each field must then get one
    /// `Type::write_field`.
    #[inline(always)]
    pub fn begin_row(&mut self) -> (*mut Builder, usize) {
        let row = self.len;
        if row >= self.room {
            self.grow_fields();
        }
        self.len = row + 1;
        (self.children.as_mut_ptr(), row)
    }

    #[cold]
    fn grow_fields(&mut self) {
        self.count_fields();
        // The buffers grow by doubling, so small steps here cost little and waste nothing.
        let more = self.len.clamp(4, 1024);
        for field in &mut self.children {
            match field.layout {
                Layout::Fixed(width) if width <= WIDEST_PRIMITIVE => _ = field.values.reserve(more * width),
                Layout::Bits => field.bits.reserve(more.div_ceil(8)),
                Layout::Bytes => field.offsets.reserve(more),
                _ => {}
            }
        }
        self.room = self.len + more;
    }

    /// Counts the values that a struct's fields have `set`.
    #[inline]
    fn count_fields(&mut self) {
        if self.room == 0 {
            return;
        }
        let len = self.len;
        for field in self.children.iter_mut().filter(|field| field.len < len) {
            match field.layout {
                Layout::Fixed(width) => _ = field.values.advance((len - field.len) * width),
                // SAFETY: every row's bit has been set.
                Layout::Bits => unsafe { field.bits.set_len(len.div_ceil(8)) },
                // SAFETY: every row's end has been set.
                Layout::Bytes => unsafe { field.offsets.set_len(len + 1) },
                _ => unreachable!("other fields count their own rows"),
            }
            field.len = len;
        }
    }

    /// # Safety
    /// This must be a field of type `T`, and `row` what its struct's `begin_row` has just given.
    #[inline(always)]
    pub(crate) unsafe fn set<T: Primitive>(&mut self, row: usize, value: T) {
        const { assert!(size_of::<T>() <= WIDEST_PRIMITIVE) };
        // SAFETY: the struct made room for the row.
        unsafe { self.values.as_mut_ptr().cast::<T>().add(row).write(value) }
    }

    /// # Safety
    /// As for `set`.
    #[inline(always)]
    pub(crate) unsafe fn set_bool(&mut self, row: usize, value: bool) {
        // SAFETY: the struct made room for the row, and a byte's first row has initialised it.
        unsafe {
            let byte = self.bits.as_mut_ptr().add(row / 8);
            let earlier = if row.is_multiple_of(8) { 0 } else { *byte };
            byte.write(earlier | u8::from(value) << (row % 8));
        }
    }

    /// # Safety
    /// As for `set`.
    #[inline(always)]
    pub(crate) unsafe fn set_bytes(&mut self, row: usize, bytes: &[u8]) {
        let end = offset(self.values.len() + bytes.len());
        self.values.extend(bytes);
        // SAFETY: the struct made room for the row.
        unsafe { self.offsets.as_mut_ptr().add(row + 1).write(end) }
    }

    /// Ends a struct or a fixed-size list whose children have been written.
    #[inline]
    pub fn end_row(&mut self) {
        self.len += 1;
    }

    /// Ends a list or a map whose items have been written.
    #[inline]
    pub(crate) fn end_list(&mut self) {
        self.end_at(self.children[0].len);
    }

    #[inline]
    fn end_at(&mut self, end: usize) {
        self.offsets.push(offset(end));
        self.len += 1;
    }

    #[inline]
    pub(crate) fn push<T: Primitive>(&mut self, value: T) {
        // SAFETY: `advance` made room for one value.
        unsafe { self.values.advance(size_of::<T>()).cast::<T>().write_unaligned(value) }
        self.len += 1;
    }

    /// Room for `count` fixed-width values, which is good until the builder is next changed.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, count: usize) -> *mut T {
        self.values.reserve(count.checked_mul(size_of::<T>()).expect("a column is larger than memory")).cast()
    }

    /// Counts values that were written to the room that `reserve` gave.
    pub(crate) fn commit(&mut self, count: usize) {
        let Layout::Fixed(width) = self.layout else { unreachable!("only fixed-width values are reserved") };
        self.values.advance(count * width);
        self.len += count;
    }

    #[inline]
    pub(crate) fn push_bool(&mut self, value: bool) {
        if self.len.is_multiple_of(8) {
            self.bits.push(0);
        }
        self.bits[self.len / 8] |= u8::from(value) << (self.len % 8);
        self.len += 1;
    }

    #[inline]
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        self.values.extend(bytes);
        self.end_at(self.values.len());
    }

    #[inline]
    pub(crate) fn push_fixed(&mut self, bytes: &[u8]) {
        self.values.extend(bytes);
        self.len += 1;
    }

    pub(crate) fn push_null(&mut self) {
        self.validity.resize(self.len / 8 + 1, 0xff);
        self.validity[self.len / 8] &= !(1 << (self.len % 8));
        self.null_count += 1;
        self.push_zero();
    }

    fn push_zero(&mut self) {
        match self.layout {
            Layout::Null => self.end_row(),
            Layout::Bits => self.push_bool(false),
            Layout::Bytes => self.push_bytes(&[]),
            Layout::List => self.end_list(),
            Layout::Fixed(width) => {
                // SAFETY: `advance` made room for `width` bytes.
                unsafe { self.values.advance(width).write_bytes(0, width) }
                self.end_row();
            }
            Layout::Nested(each) => {
                self.count_fields();
                for child in &mut self.children {
                    for _ in 0..each {
                        if child.nullable { child.push_null() } else { child.push_zero() }
                    }
                }
                self.end_row();
            }
        }
    }

    /// Copies rows of an array, and gives about how many bytes they took.
    ///
    /// # Safety
    /// The array must be valid, of this builder's type, and have those rows.
    pub(crate) unsafe fn append(&mut self, array: &ArrowArray, start: usize, len: usize) -> usize {
        let (start, validity) = (start + array.offset as usize, array.validity());
        // SAFETY: the caller vouches for the type and the rows.
        unsafe {
            if validity.all_valid() {
                return self.append_valid(array, start, len);
            }
            let mut bytes = 0;
            for row in start..start + len {
                if validity.is_null(row) {
                    self.push_null();
                } else {
                    bytes += self.append_valid(array, row, 1);
                }
            }
            bytes
        }
    }

    /// Like `append`, for rows without nulls. `start` includes the array's offset.
    unsafe fn append_valid(&mut self, array: &ArrowArray, start: usize, len: usize) -> usize {
        if len == 0 {
            return 0; // An empty array's buffers may be null.
        }
        let rows = start..start + len;
        // SAFETY: the array has this layout's buffers and children, and valid offsets.
        unsafe {
            let span = |row: usize| {
                let offsets = array.buffer::<i32>(1).add(row);
                (*offsets as usize, (*offsets.add(1) - *offsets) as usize)
            };
            let bytes = |buffer: usize, at: usize, len: usize| match len {
                0 => &[],
                _ => std::slice::from_raw_parts(array.buffer::<u8>(buffer).add(at), len),
            };
            match self.layout {
                Layout::Null => {
                    self.len += len;
                    self.null_count += len;
                    0
                }
                Layout::Bits => {
                    rows.for_each(|row| self.push_bool(bit(array.buffer(1), row)));
                    len
                }
                Layout::Fixed(width) => {
                    self.values.extend(bytes(1, start * width, len * width));
                    self.len += len;
                    len * width
                }
                Layout::Bytes => rows.map(span).fold(0, |sum, (at, len)| {
                    self.push_bytes(bytes(2, at, len));
                    sum + len
                }),
                Layout::List => rows.map(span).fold(0, |sum, (at, len)| {
                    let size = self.children[0].append(array.child(0), at, len);
                    self.end_list();
                    sum + size
                }),
                Layout::Nested(each) => {
                    self.count_fields();
                    self.len += len;
                    let children = self.children.iter_mut().enumerate();
                    children.map(|(i, child)| child.append(array.child(i), start * each, len * each)).sum()
                }
            }
        }
    }

    /// The rows so far. The array is good until the builder is changed or moved.
    pub(crate) fn finish(&mut self) -> &ArrowArray {
        self.count_fields();
        let mut validity = null();
        if self.null_count > 0 {
            self.validity.resize(self.len.div_ceil(8), 0xff);
            validity = self.validity.as_ptr();
        }
        let offsets = self.offsets.as_ptr().cast();
        let (n_buffers, second) = match self.layout {
            Layout::Null => (0, null()),
            Layout::Nested(_) => (1, null()),
            Layout::Bits => (2, self.bits.as_ptr()),
            Layout::Fixed(_) => (2, self.values.as_ptr()),
            Layout::List => (2, offsets),
            Layout::Bytes => (3, offsets),
        };
        self.raw_buffers = [validity, second, self.values.as_ptr()];
        self.raw_children.clear();
        self.raw_children.extend(self.children.iter_mut().map(|child| std::ptr::from_ref(child.finish())));
        self.raw = ArrowArray {
            length: self.len as i64,
            null_count: self.null_count as i64,
            n_buffers,
            n_children: self.children.len() as i64,
            buffers: self.raw_buffers.as_ptr(),
            children: self.raw_children.as_ptr(),
            ..ArrowArray::EMPTY
        };
        &self.raw
    }

    pub(crate) fn clear(&mut self) {
        (self.len, self.null_count) = (0, 0);
        self.validity.clear();
        self.bits.clear();
        self.offsets.truncate(1);
        self.values.clear();
        self.children.iter_mut().for_each(Self::clear);
    }
}
