// Makes Python values of the host's arrays.
#include "values.h"

PyObject *value_decoded(const Codec *codec, PyObject *plain) {
  if (!plain || !codec->decode) return plain;
  Py_SETREF(plain, PyObject_CallOneArg(codec->decode, plain));
  if (!plain) codec_blame(codec);
  return plain;
}

PyObject *value_blank(PyObject *cls) {
  return PyBaseObject_Type.tp_new((PyTypeObject *)cls, Py_GetConstantBorrowed(Py_CONSTANT_EMPTY_TUPLE), NULL);
}

static PyObject *with_names(const Codec *codec, PyObject **fields) {
  bool dict = codec->cls == (PyObject *)&PyDict_Type;
  PyObject *value = dict ? PyDict_New() : value_blank(codec->cls);
  for (int i = 0; value && i < codec->count; i++) {
    PyObject *name = PyTuple_GET_ITEM(codec->names, i);
    // The generic function also sets the fields of a frozen dataclass.
    if (dict ? PyDict_SetItem(value, name, fields[i]) : PyObject_GenericSetAttr(value, name, fields[i])) {
      Py_CLEAR(value);
    } else if (dict && PyDict_GET_SIZE(value) <= i) {
      codec_error(codec, PyExc_ValueError, "two fields are named %R", name);
      Py_CLEAR(value);
    }
  }
  return value;
}

PyObject *value_struct(const Codec *codec, PyObject **fields, int count) {
  PyTypeObject *cls = (PyTypeObject *)codec->cls;
  PyObject *value = NULL;
  if (count && !fields[count - 1]) {
    count--;
  } else if (!PyType_FastSubclass(cls, Py_TPFLAGS_TUPLE_SUBCLASS)) {
    value = with_names(codec, fields);
  } else if ((value = cls == &PyTuple_Type ? PyTuple_New(count) : cls->tp_alloc(cls, count))) {
    for (int i = 0; i < count; i++) PyTuple_SET_ITEM(value, i, fields[i]);
    return value;
  }
  for (int i = 0; i < count; i++) Py_DECREF(fields[i]);
  return value;
}

PyObject *value_with_entry(const Codec *codec, PyObject *dict, PyObject *key, PyObject *value) {
  int present = value ? PyDict_SetDefaultRef(dict, key, value, NULL) : -1;
  if (present > 0) codec_error(codec, PyExc_ValueError, "the map has the key %.100R twice", key);
  if (present < 0 && value) codec_blame(codec);
  if (present) Py_CLEAR(dict);
  Py_XDECREF(key);
  Py_XDECREF(value);
  return dict;
}

PyObject *value_with_item(PyObject *list, uint32_t index, PyObject *item) {
  if (item) PyList_SET_ITEM(list, index, item);
  else Py_CLEAR(list);
  return list;
}

static PyObject *list_at(const Codec *item, const ArrowArray *items, uint32_t from, uint32_t to) {
  PyObject *list = PyList_New(to - from);
  for (uint32_t i = from; list && i < to; i++) list = value_with_item(list, i - from, value_at(item, items, i));
  return list;
}

static PyObject *map_at(const Codec *codec, const ArrowArray *entries, uint32_t from, uint32_t to) {
  Codec **parts = codec->children[0]->children;
  PyObject *dict = PyDict_New();
  for (uint32_t i = from; dict && i < to; i++) {
    PyObject *key = value_at(parts[0], entries->children[0], i);
    dict = value_with_entry(codec, dict, key, key ? value_at(parts[1], entries->children[1], i) : NULL);
  }
  return dict;
}

static PyObject *struct_at(const Codec *codec, const ArrowArray *array, uint32_t row) {
  PyObject *fields[codec->count + 1];
  int count = 0;
  while (count < codec->count) {
    fields[count] = value_at(codec->children[count], array->children[count], row);
    if (!fields[count++]) break;
  }
  return value_struct(codec, fields, count);
}

static inline PyObject *plain_at(const Codec *codec, const ArrowArray *array, uint32_t row) {
  if (codec->kind >= KIND_INT) return fixed_load(codec, (const uint8_t *)array->buffers[1] + row * codec->width);
  if (codec->kind == KIND_STRUCT) return struct_at(codec, array, row);
  if (codec->kind == KIND_BOOL) return bit_at(array->buffers[1], row) ? Py_True : Py_False;
  if (codec->kind == KIND_FIXED_LIST) {
    return list_at(codec->children[0], array->children[0], row * codec->width, (row + 1) * codec->width);
  }
  const uint32_t *offsets = array->buffers[1];
  uint32_t from = offsets[row], to = offsets[row + 1];
  if (codec->kind == KIND_LIST) return list_at(codec->children[0], array->children[0], from, to);
  if (codec->kind == KIND_MAP) return map_at(codec, array->children[0], from, to);
  const char *bytes = (const char *)array->buffers[2] + from;
  return codec->kind == KIND_TEXT ? PyUnicode_DecodeUTF8(bytes, to - from, NULL)
                                  : PyBytes_FromStringAndSize(bytes, to - from);
}

PyObject *value_at(const Codec *codec, const ArrowArray *array, uint32_t row) {
  if (codec->kind == KIND_NULL || arrow_is_null(array, row)) Py_RETURN_NONE;
  return value_decoded(codec, plain_at(codec, array, row));
}
