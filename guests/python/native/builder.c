// The buffers of an array that grows.
#include "values.h"

uint32_t buffers_added;

void buffer_reserve(Buffer *buffer, uint64_t room) {
  if (room <= buffer->room) return;
  if (room > INT32_MAX) out_of_memory();
  buffer->room = Py_MAX(room, Py_MIN(buffer->room + buffer->room / 2 + 64, INT32_MAX));
  if (!(buffer->at = realloc(buffer->at, buffer->room))) out_of_memory();
}

void buffer_free(Buffer *buffer) {
  free(buffer->at);
  *buffer = (Buffer){0};
}

static bool has_offsets(const Codec *codec) { return codec->kind >= KIND_TEXT && codec->kind <= KIND_MAP; }
static bool has_data(const Codec *codec) { return codec->kind == KIND_TEXT || codec->kind == KIND_BINARY; }
static uint32_t *offsets_of(const Builder *b) { return (uint32_t *)b->values.at; }

// The rows that a struct's or a fixed-size list's children have for each of its own.
static uint32_t stride(const Codec *codec) { return codec->kind == KIND_FIXED_LIST ? codec->width : 1; }

void builder_start(Builder *b, Codec *codec) {
  *b = (Builder){codec, .array = {.n_children = codec->count, .buffers = b->buffers}};
  bool only_validity = codec->kind == KIND_STRUCT || codec->kind == KIND_FIXED_LIST;
  b->array.n_buffers = codec->kind == KIND_NULL ? 0 : only_validity ? 1 : has_data(codec) ? 3 : 2;
  // The host wants an address even for an empty buffer.
  if (b->array.n_buffers > 1) buffer_reserve(&b->values, 1);
  if (has_data(codec)) buffer_reserve(&b->data, 1);
  if (has_offsets(codec)) buffer_append(&b->values, &(uint32_t){0}, 4);
  if (!codec->count) return;
  b->children = calloc(codec->count, sizeof *b->children);
  b->array.children = calloc(codec->count, sizeof *b->array.children);
  if (!b->children || !b->array.children) out_of_memory();
  for (int i = 0; i < codec->count; i++) {
    builder_start(&b->children[i], codec->children[i]);
    b->array.children[i] = &b->children[i].array;
  }
}

void builder_free(Builder *b) {
  for (int i = 0; i < b->array.n_children; i++) builder_free(&b->children[i]);
  free(b->children);
  free(b->array.children);
  buffer_free(&b->validity);
  buffer_free(&b->values);
  buffer_free(&b->data);
  *b = (Builder){0};
}

void builder_truncate(Builder *b, uint32_t length) {
  const Codec *codec = b->codec;
  uint32_t bytes = (length + 7) / 8, inner = length * stride(codec);
  if (b->validity.length >= bytes) {
    b->validity.length = bytes;
    if (length % 8) b->validity.at[bytes - 1] |= 0xFF << length % 8;
  }
  if (has_offsets(codec)) {
    inner = offsets_of(b)[length];
    b->values.length = 4 * (length + 1);
    b->data.length = has_data(codec) ? inner : 0;
  } else {
    b->values.length = codec->kind == KIND_BOOL ? bytes : codec->kind >= KIND_INT ? length * codec->width : 0;
  }
  for (int i = 0; i < codec->count; i++) builder_truncate(&b->children[i], inner);
  b->length = length;
}

void builder_add_bit(Builder *b, uint32_t row, bool bit) {
  if (row % 8 == 0) buffer_extend(&b->values, 1);
  uint8_t *byte = &b->values.at[row / 8];
  *byte = (*byte & ((1 << row % 8) - 1)) | bit << row % 8;
}

static void cover_validity(Builder *b, uint32_t rows) {
  uint32_t bytes = (rows + 7) / 8;
  if (bytes <= b->validity.length) return;
  uint32_t more = bytes - b->validity.length;
  memset(buffer_extend(&b->validity, more), 0xFF, more);
}

static void mark_null(Builder *b, uint32_t row) {
  cover_validity(b, row + 1);
  b->validity.at[row / 8] &= ~(1 << row % 8);
}

bool builder_is_null(const Builder *b, uint32_t row) {
  return row / 8 < b->validity.length && !bit_at(b->validity.at, row);
}

static void add_zero(Builder *b, bool null) {
  const Codec *codec = b->codec;
  if (null) mark_null(b, b->length);
  if (codec->kind >= KIND_INT) {
    memset(buffer_extend(&b->values, codec->width), 0, codec->width);
  } else if (codec->kind == KIND_BOOL) {
    builder_add_bit(b, b->length, false);
  } else if (has_offsets(codec)) {
    uint32_t end = offsets_of(b)[b->length];
    buffer_append(&b->values, &end, 4);
  } else {
    for (int i = 0; i < codec->count; i++) {
      for (uint32_t n = stride(codec); n; n--) add_zero(&b->children[i], codec->children[i]->nullable);
    }
  }
  b->length++;
}

void builder_add_null(Builder *b) { add_zero(b, true); }

static void copy_rows(Builder *b, const ArrowArray *array, uint32_t from, uint32_t count) {
  const Codec *codec = b->codec;
  for (uint32_t i = 0; array->null_count && i < count; i++) {
    if (arrow_is_null(array, from + i)) mark_null(b, b->length + i);
  }
  if (codec->kind >= KIND_INT) {
    buffer_append(&b->values, (const char *)array->buffers[1] + from * codec->width, count * codec->width);
  } else if (codec->kind == KIND_BOOL) {
    for (uint32_t i = 0; i < count; i++) builder_add_bit(b, b->length + i, bit_at(array->buffers[1], from + i));
  } else if (has_offsets(codec)) {
    const uint32_t *offsets = (const uint32_t *)array->buffers[1] + from;
    uint32_t shift = offsets_of(b)[b->length] - offsets[0], inner = offsets[count] - offsets[0];
    uint32_t *ends = (uint32_t *)buffer_extend(&b->values, 4 * count);
    for (uint32_t i = 0; i < count; i++) ends[i] = offsets[i + 1] + shift;
    if (has_data(codec)) buffer_append(&b->data, (const char *)array->buffers[2] + offsets[0], inner);
    else copy_rows(b->children, array->children[0], offsets[0], inner);
  } else {
    for (int i = 0; i < codec->count; i++) {
      copy_rows(&b->children[i], array->children[i], from * stride(codec), count * stride(codec));
    }
  }
  b->length += count;
}

bool builder_copy(Builder *b, PyObject *values) {
  if (PyMemoryView_Check(values) && b->codec->kind >= KIND_INT) {
    const Py_buffer *bytes = PyMemoryView_GET_BUFFER(values);
    buffer_append(&b->values, bytes->buf, bytes->len);
    b->length += bytes->len / b->codec->width;
    return true;
  }
  const View *view = (View *)values;
  if (!Py_IS_TYPE(values, &ViewType) || PyUnicode_Compare(view->codec->layout, b->codec->layout)) return false;
  if (view->array->null_count && !b->codec->nullable) return false;
  copy_rows(b, view->array, view->from, view->length);
  return true;
}

const ArrowArray *builder_array(Builder *b) {
  bool nulls = b->validity.length;
  if (nulls) cover_validity(b, b->length);
  b->array.length = b->length;
  b->array.null_count = b->codec->kind == KIND_NULL ? (int64_t)b->length : nulls ? -1 : 0;
  b->buffers[0] = nulls ? b->validity.at : NULL;
  b->buffers[1] = b->values.at;
  b->buffers[2] = b->data.at;
  for (int i = 0; i < b->codec->count; i++) builder_array(&b->children[i]);
  return &b->array;
}
