// Checks Python values and adds them to a builder.
#include "values.h"

static inline void add_offset(Builder *b, uint32_t end) { *(uint32_t *)buffer_extend(&b->values, 4) = end; }

// The reference keeps the value alive should a conversion change what holds it.
static inline int add_held(Builder *b, PyObject *value) {
  Py_INCREF(value);
  int status = builder_add(b, value);
  Py_DECREF(value);
  return status;
}

int builder_add_all(Builder *b, PyObject *values) {
  if (builder_copy(b, values)) return 0;
  PyObject *items = PySequence_Fast(values, "the values are not iterable");
  int status = items ? 0 : -1;
  for (Py_ssize_t i = 0; !status && i < PySequence_Fast_GET_SIZE(items); i++) {
    status = add_held(b, PySequence_Fast_GET_ITEM(items, i));
  }
  Py_XDECREF(items);
  return status;
}

static int add_list(Builder *b, PyObject *value) {
  Builder *items = b->children;
  uint32_t before = items->length;
  if (builder_add_all(items, value)) return -1;
  if (b->codec->kind == KIND_LIST) {
    add_offset(b, items->length);
  } else if (items->length - before != (uint32_t)b->codec->width) {
    return codec_error(b->codec, PyExc_ValueError, "%u items do not fit %S", items->length - before, b->codec->field);
  }
  return 0;
}

static int add_map(Builder *b, PyObject *dict) {
  Builder *entries = b->children;
  // An OrderedDict keeps its order apart from the dict within it.
  PyObject *plain = PyDict_CheckExact(dict) ? Py_NewRef(dict) : PyObject_CallOneArg((PyObject *)&PyDict_Type, dict);
  PyObject *key, *value;
  int status = plain ? 0 : -1;
  for (Py_ssize_t at = 0; !status && PyDict_Next(plain, &at, &key, &value); entries->length++) {
    Py_INCREF(value);
    status = add_held(&entries->children[0], key) || builder_add(&entries->children[1], value) ? -1 : 0;
    Py_DECREF(value);
  }
  Py_XDECREF(plain);
  add_offset(b, entries->length);
  return status;
}

// Gives where a tuple with names has each field, or None if they are in order.
static PyObject *places_in(Codec *codec, PyObject *tuple) {
  PyObject *cls = (PyObject *)Py_TYPE(tuple);
  if (cls == codec->seen) return codec->places;
  PyObject *places = PyObject_CallFunctionObjArgs(sdk.places, cls, codec->field, NULL);
  if (!places) {
    codec_blame(codec);
    return NULL;
  }
  Py_XSETREF(codec->seen, Py_NewRef(cls));
  Py_XSETREF(codec->places, places);
  return places;
}

static int add_fields_in_order(Builder *b, PyObject *values) {
  Codec *codec = b->codec;
  PyObject *places = PyTuple_CheckExact(values) || PyList_Check(values) ? Py_None : places_in(codec, values);
  if (!places) return -1;
  bool fits = places != Py_None || Py_SIZE(values) == codec->count;
  for (int i = 0; fits && i < codec->count; i++) {
    Py_ssize_t place = places == Py_None ? i : PyLong_AsSsize_t(PyTuple_GET_ITEM(places, i));
    fits = place < Py_SIZE(values);
    if (fits && add_held(&b->children[i], place < 0 ? Py_None : PySequence_Fast_GET_ITEM(values, place))) return -1;
  }
  return fits ? 0 : codec_error(codec, PyExc_ValueError, "%zd values do not fit %S", Py_SIZE(values), codec->field);
}

static int add_fields_by_name(Builder *b, PyObject *value) {
  const Codec *codec = b->codec;
  bool dict = PyDict_Check(value);
  int found = 0;
  for (int i = 0; i < codec->count; i++) {
    PyObject *name = PyTuple_GET_ITEM(codec->names, i), *field;
    int has = dict ? PyDict_GetItemRef(value, name, &field) : PyObject_GetOptionalAttr(value, name, &field);
    if (has < 0) return codec_blame(codec);
    if (!has && !(dict && codec->children[i]->nullable)) {
      return codec_error(codec, PyExc_TypeError, "the %T has no field %R", value, name);
    }
    found += has;
    int status = builder_add(&b->children[i], has ? field : Py_None);
    Py_XDECREF(field);
    if (status) return -1;
  }
  if (dict && !codec->loose && found < PyDict_GET_SIZE(value)) {
    return codec_error(codec, PyExc_ValueError, "%.200R has a key that is not in %S", value, codec->field);
  }
  return 0;
}

static int add_bytes(Builder *b, const char *bytes, Py_ssize_t size) {
  buffer_append(&b->data, bytes, size);
  add_offset(b, b->data.length);
  return 0;
}

static int add_plain(Builder *b, PyObject *value) {
  const Codec *codec = b->codec;
  switch (codec->kind) {
    case KIND_NULL:
      return WRONG_TYPE;
    case KIND_BOOL:
      if (!PyBool_Check(value)) return WRONG_TYPE;
      builder_add_bit(b, b->length, value == Py_True);
      return 0;
    case KIND_TEXT: {
      if (!PyUnicode_Check(value)) return WRONG_TYPE;
      Py_ssize_t size;
      const char *text = PyUnicode_AsUTF8AndSize(value, &size);
      return text ? add_bytes(b, text, size) : codec_blame(codec);
    }
    case KIND_BINARY:
      return PyBytes_Check(value) ? add_bytes(b, PyBytes_AS_STRING(value), PyBytes_GET_SIZE(value)) : WRONG_TYPE;
    case KIND_LIST:
    case KIND_FIXED_LIST:
      return PyList_Check(value) || PyTuple_Check(value) ? add_list(b, value) : WRONG_TYPE;
    case KIND_MAP:
      return PyDict_Check(value) ? add_map(b, value) : WRONG_TYPE;
    case KIND_STRUCT:
      return PyTuple_Check(value) || PyList_Check(value) ? add_fields_in_order(b, value) : add_fields_by_name(b, value);
    default: {
      int status = fixed_store(codec, value, buffer_extend(&b->values, codec->width));
      if (status) b->values.length -= codec->width;
      return status;
    }
  }
}

static int add_none(Builder *b) {
  if (!b->codec->nullable) return codec_error(b->codec, PyExc_TypeError, "expected %S, but got None", b->codec->field);
  builder_add_null(b);
  return 0;
}

// The SDK knows the other spellings of a value, such as NumPy's.
static int add_simplified(Builder *b, PyObject *value) {
  const Codec *codec = b->codec;
  PyObject *simple = PyObject_CallFunctionObjArgs(sdk.simplify, value, codec->field, NULL);
  if (!simple) return codec_blame(codec);
  if (simple == Py_None) return add_none(b);
  bool list = codec->kind == KIND_LIST || codec->kind == KIND_FIXED_LIST;
  int status = simple == Py_NotImplemented ? WRONG_TYPE : list ? add_list(b, simple) : add_plain(b, simple);
  Py_DECREF(simple);
  if (status == WRONG_TYPE) return codec_error(codec, PyExc_TypeError, "expected %S, but got %T", codec->field, value);
  b->length += !status;
  return status;
}

static inline int add_encoded(Builder *b, PyObject *value) {
  if (value == Py_None) return add_none(b);
  int status = add_plain(b, value);
  b->length += !status;
  return status == WRONG_TYPE ? add_simplified(b, value) : status;
}

int builder_add(Builder *b, PyObject *value) {
  if (!b->codec->encode || value == Py_None) return add_encoded(b, value);
  PyObject *encoded = PyObject_CallOneArg(b->codec->encode, value);
  int status = encoded ? add_encoded(b, encoded) : codec_blame(b->codec);
  Py_XDECREF(encoded);
  return status;
}
