// The ABI's encoding of state. A value is written from a builder, which has checked it.
#include "values.h"

static void write_rows(Buffer *out, const Builder *b, uint32_t from, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) encoding_write(out, b, from + i);
}

void encoding_write(Buffer *out, const Builder *b, uint32_t row) {
  const Codec *codec = b->codec;
  bool null = builder_is_null(b, row);
  if (codec->nullable) *buffer_extend(out, 1) = !null;
  if (null || codec->kind == KIND_NULL) return;
  if (codec->kind >= KIND_INT) {
    buffer_append(out, b->values.at + row * codec->width, codec->width);
  } else if (codec->kind == KIND_BOOL) {
    *buffer_extend(out, 1) = bit_at(b->values.at, row);
  } else if (codec->kind == KIND_STRUCT) {
    for (int i = 0; i < codec->count; i++) encoding_write(out, &b->children[i], row);
  } else if (codec->kind == KIND_FIXED_LIST) {
    write_rows(out, b->children, row * codec->width, codec->width);
  } else {
    const uint32_t *offsets = (const uint32_t *)b->values.at + row;
    uint32_t length = offsets[1] - offsets[0];
    buffer_append(out, &length, 4);
    if (codec->count) write_rows(out, b->children, offsets[0], length);
    else buffer_append(out, b->data.at + offsets[0], length);
  }
}

static const uint8_t *take(const uint8_t **at, uint32_t size) { return (*at += size) - size; }

uint32_t encoding_read_length(const uint8_t **at) {
  uint32_t length;
  memcpy(&length, take(at, 4), 4);
  return length;
}

static PyObject *read_struct(const Codec *codec, const uint8_t **at) {
  PyObject *fields[codec->count + 1];
  int count = 0;
  while (count < codec->count) {
    fields[count] = encoding_read(codec->children[count], at);
    if (!fields[count++]) break;
  }
  return value_struct(codec, fields, count);
}

static PyObject *read_plain(const Codec *codec, const uint8_t **at) {
  if (codec->kind >= KIND_INT) return fixed_load(codec, take(at, codec->width));
  if (codec->kind == KIND_BOOL) return PyBool_FromLong(*take(at, 1));
  if (codec->kind == KIND_STRUCT) return read_struct(codec, at);
  uint32_t length = codec->kind == KIND_FIXED_LIST ? (uint32_t)codec->width : encoding_read_length(at);
  if (codec->kind == KIND_TEXT) return PyUnicode_DecodeUTF8((const char *)take(at, length), length, NULL);
  if (codec->kind == KIND_BINARY) return PyBytes_FromStringAndSize((const char *)take(at, length), length);

  const Codec *item = codec->children[0];
  PyObject *all = codec->kind == KIND_MAP ? PyDict_New() : PyList_New(length);
  for (uint32_t i = 0; all && i < length; i++) {
    if (codec->kind == KIND_MAP) {
      PyObject *key = encoding_read(item->children[0], at);
      all = value_with_entry(codec, all, key, key ? encoding_read(item->children[1], at) : NULL);
    } else {
      all = value_with_item(all, i, encoding_read(item, at));
    }
  }
  return all;
}

PyObject *encoding_read(const Codec *codec, const uint8_t **at) {
  if ((codec->nullable && !*take(at, 1)) || codec->kind == KIND_NULL) Py_RETURN_NONE;
  return value_decoded(codec, read_plain(codec, at));
}
