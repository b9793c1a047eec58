// The host's blocks, and the sequences over them that a Column wraps.
#include "values.h"

Block *block_next(int stream, uint64_t group) {
  uint32_t size = host_next(stream, group);
  if (!size) return NULL;
  Block *block = PyObject_New(Block, &BlockType);
  if (!block || posix_memalign(&block->at, 64, size)) out_of_memory();
  host_read(stream, block->at);
  return block;
}

static void block_free(Block *block) {
  free(block->at);
  PyObject_Free(block);
}

PyTypeObject BlockType = {PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.Block", sizeof(Block),
                          .tp_dealloc = (destructor)block_free};

static PyObject *make(PyTypeObject *type, Block *block, Codec *codec, const ArrowArray *array, uint32_t from,
                      uint32_t length) {
  View *view = PyObject_New(View, type);
  if (!view) return NULL;
  *view = (View){view->ob_base, (Block *)Py_NewRef(block), (Codec *)Py_NewRef(codec), array, from, length};
  return (PyObject *)view;
}

PyObject *view_new(Block *block, Codec *codec, const ArrowArray *array, uint32_t from, uint32_t length) {
  return make(&ViewType, block, codec, array, from, length);
}

static void view_free(View *view) {
  Py_DECREF(view->block);
  Py_DECREF(view->codec);
  PyObject_Free(view);
}

static Py_ssize_t view_length(View *view) { return view->length; }

static PyObject *view_slice(View *view, PyObject *slice) {
  Py_ssize_t start, stop, step;
  if (PySlice_Unpack(slice, &start, &stop, &step)) return NULL;
  Py_ssize_t length = PySlice_AdjustIndices(view->length, &start, &stop, step);
  if (step == 1) return view_new(view->block, view->codec, view->array, view->from + start, length);
  PyObject *list = PyList_New(length);
  for (Py_ssize_t i = 0; list && i < length; i++) {
    list = value_with_item(list, i, value_at(view->codec, view->array, view->from + start + i * step));
  }
  return list;
}

static PyObject *view_subscript(View *view, PyObject *key) {
  if (PySlice_Check(key)) return view_slice(view, key);
  Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
  if (index == -1 && PyErr_Occurred()) return NULL;
  if (index < 0) index += view->length;
  if ((size_t)index >= view->length)
    return PyErr_Format(PyExc_IndexError, "a column of %u rows has no row %S", view->length, key);
  return value_at(view->codec, view->array, view->from + index);
}

static PyObject *view_iterate(View *view) {
  return make(&ViewIteratorType, view->block, view->codec, view->array, view->from, view->length);
}

static PyObject *view_next(View *rest) {
  if (!rest->length) return NULL;
  rest->length--;
  return value_at(rest->codec, rest->array, rest->from++);
}

static int view_buffer(View *view, Py_buffer *buffer, int flags) {
  int width = view->codec->width;
  if (view->codec->kind < KIND_INT)
    return codec_error(view->codec, PyExc_BufferError, "%S has no fixed width", view->codec->field);
  char *values = (char *)view->array->buffers[1] + view->from * width;
  return PyBuffer_FillInfo(buffer, (PyObject *)view, values, view->length * width, true, flags);
}

static PyObject *view_nulls(View *view, PyObject *unused) {
  uint32_t length = view->array->null_count ? view->length : 0;
  PyObject *nulls = PyBytes_FromStringAndSize(NULL, length);
  for (uint32_t i = 0; nulls && i < length; i++)
    PyBytes_AS_STRING(nulls)[i] = arrow_is_null(view->array, view->from + i);
  return nulls;
}

static PyObject *view_columns(View *view, PyObject *unused) {
  static PyObject *attribute;
  if (!attribute && !(attribute = PyUnicode_InternFromString("_data"))) return NULL;
  PyObject *columns = PyTuple_New(view->codec->count);
  for (int i = 0; columns && i < view->codec->count; i++) {
    PyObject *data =
        view_new(view->block, view->codec->children[i], view->array->children[i], view->from, view->length);
    PyObject *column = data ? value_blank(sdk.column) : NULL;
    PyTuple_SET_ITEM(columns, i, column);
    if (!column || PyObject_GenericSetAttr(column, attribute, data)) Py_CLEAR(columns);
    Py_XDECREF(data);
  }
  return columns;
}

PyTypeObject ViewType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.View",
    sizeof(View),
    .tp_dealloc = (destructor)view_free,
    .tp_as_mapping = &(PyMappingMethods){(lenfunc)view_length, (binaryfunc)view_subscript},
    .tp_as_buffer = &(PyBufferProcs){(getbufferproc)view_buffer},
    .tp_iter = (getiterfunc)view_iterate,
    .tp_methods = (PyMethodDef[]){{"nulls", (PyCFunction)view_nulls, METH_NOARGS},
                                  {"columns", (PyCFunction)view_columns, METH_NOARGS},
                                  {0}},
    .tp_members = (PyMemberDef[]){{"codec", Py_T_OBJECT_EX, offsetof(View, codec), Py_READONLY}, {0}},
};

PyTypeObject ViewIteratorType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.ViewIterator",
    sizeof(View),
    .tp_dealloc = (destructor)view_free,
    .tp_iter = PyObject_SelfIter,
    .tp_iternext = (iternextfunc)view_next,
};
