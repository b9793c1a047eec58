// Python values to and from Arrow arrays. A function that gives an int gives -1 with an exception set, or else 0.
#pragma once

#include "abi.h"
#include "boot.h"

// What the SDK's Python does for us. wasmudf/guest/_bind.py connects it.
typedef struct {
  PyObject *bind, *describe, *simplify, *places, *column;
} Sdk;
extern Sdk sdk;

// Ends the call with the host's error for the memory limit.
_Noreturn void out_of_memory(void);

// codec.c

typedef enum {
  KIND_NULL,
  KIND_BOOL,
  KIND_TEXT,
  KIND_BINARY,
  KIND_LIST,
  KIND_MAP,
  KIND_FIXED_LIST,
  KIND_STRUCT,
  KIND_INT,  // This and those below take `width` bytes.
  KIND_UINT,
  KIND_FLOAT,
  KIND_FIXED_BINARY,
  KIND_DECIMAL,
  KIND_DATE,
  KIND_TIME,
  KIND_TIMESTAMP,
  KIND_DURATION,
} Kind;

// A field, and the form of its values in Python. wasmudf/guest/_codecs.py makes these.
typedef struct Codec {
  PyObject_HEAD
  Kind kind;
  int width;  // Bytes, or the items of a fixed-size list.
  int nullable, loose, zoned, precision, scale;
  long long unit;  // Nanoseconds.
  int count;
  struct Codec **children;  // The items of child_tuple.
  PyObject *field, *label, *child_tuple;
  PyObject *names;            // Of a struct's attributes or keys.
  PyObject *layout;           // Equal for two codecs if an array of one is an array of the other.
  PyObject *cls;              // Of a struct or a decimal.
  PyObject *decode, *encode;  // May be null.
  // The class of tuple that was written last, and what sdk.places said of it.
  PyObject *seen, *places;
} Codec;
extern PyTypeObject CodecType;

// Raises an exception that starts with the field's label.
int codec_error(const Codec *codec, PyObject *type, const char *format, ...);
int codec_misfit(const Codec *codec, PyObject *value);
// Adds the field's label to an exception that others raised.
int codec_blame(const Codec *codec);

// fixed.c, decimal.c and time.c. A store gives WRONG_TYPE, without an exception, for a value of another type.

enum { WRONG_TYPE = 1 };

PyObject *fixed_load(const Codec *codec, const uint8_t *at);
int fixed_store(const Codec *codec, PyObject *value, uint8_t *at);
PyObject *decimal_load(const Codec *codec, const uint8_t *at);
int decimal_store(const Codec *codec, PyObject *value, uint8_t *at);
int temporal_start(void);
PyObject *temporal_load(const Codec *codec, int64_t ticks);
int temporal_store(const Codec *codec, PyObject *value, int64_t *ticks);

// read.c. Each takes over the references that it is given, which are null after a failure.

PyObject *value_at(const Codec *codec, const ArrowArray *array, uint32_t row);
PyObject *value_decoded(const Codec *codec, PyObject *plain);
// Of these, only the last that was read may be null, and `count` ends with it.
PyObject *value_struct(const Codec *codec, PyObject **fields, int count);
// Gives the dict, or null.
PyObject *value_with_entry(const Codec *codec, PyObject *dict, PyObject *key, PyObject *value);
PyObject *value_with_item(PyObject *list, uint32_t index, PyObject *item);
// Makes an object without running its __init__.
PyObject *value_blank(PyObject *cls);

// view.c

// A block that the host wrote. It lives as long as any view of it.
typedef struct {
  PyObject_HEAD
  void *at;
} Block;

// Some rows of one of a block's arrays.
typedef struct {
  PyObject_HEAD
  Block *block;
  Codec *codec;
  const ArrowArray *array;
  uint32_t from, length;
} View;
extern PyTypeObject BlockType, ViewType, ViewIteratorType;

// Gives null, without an exception, at the stream's end.
Block *block_next(int stream, uint64_t group);
PyObject *view_new(Block *block, Codec *codec, const ArrowArray *array, uint32_t from, uint32_t length);

// builder.c

typedef struct {
  uint8_t *at;
  uint32_t length, room;
} Buffer;

// Counts what was added to all buffers, for the output to know when it has enough.
extern uint32_t buffers_added;

void buffer_reserve(Buffer *buffer, uint64_t room);
void buffer_free(Buffer *buffer);

// Gives room for `size` more bytes, which moves when the buffer next grows.
static inline uint8_t *buffer_extend(Buffer *buffer, uint32_t size) {
  if (size > buffer->room - buffer->length) buffer_reserve(buffer, (uint64_t)buffer->length + size);
  buffers_added += size;
  buffer->length += size;
  return buffer->at + buffer->length - size;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, uint32_t size) {
  memcpy(buffer_extend(buffer, size), bytes, size);
}

// An array that grows.
typedef struct Builder {
  Codec *codec;  // Borrowed.
  uint32_t length;
  Buffer validity;  // It may end after the last null.
  Buffer values;    // Or offsets.
  Buffer data;
  struct Builder *children;
  ArrowArray array;
  const void *buffers[3];
} Builder;

void builder_start(Builder *builder, Codec *codec);
void builder_free(Builder *builder);
// Also drops what there is of an unfinished value.
void builder_truncate(Builder *builder, uint32_t length);
void builder_add_bit(Builder *builder, uint32_t row, bool bit);
void builder_add_null(Builder *builder);
bool builder_is_null(const Builder *builder, uint32_t row);
// Adds all values at once and gives true, if they are a view of the same type, or a memoryview of their bytes.
bool builder_copy(Builder *builder, PyObject *values);
// The array is valid until the builder changes.
const ArrowArray *builder_array(Builder *builder);

// write.c. After a failure, the builder must be truncated.

int builder_add(Builder *builder, PyObject *value);
// Takes what builder_copy does, or any iterable.
int builder_add_all(Builder *builder, PyObject *values);

// encoding.c, which has the encoding of state.

void encoding_write(Buffer *out, const Builder *builder, uint32_t row);
PyObject *encoding_read(const Codec *codec, const uint8_t **at);
uint32_t encoding_read_length(const uint8_t **at);
