// Gathers a task's results, and emits them in batches.
#include "task.h"

static struct {
  Builder rows;  // It owns its codec. That is null outside a task.
  bool has_parents;
  uint32_t parent;
  Buffer parents, errors, texts;
  bool unfinished;  // A value is being converted, which may run Python that reads input.
} output;

void output_flush(void) {
  if (!output.rows.length || output.unfinished) return;
  RowError *errors = (RowError *)output.errors.at;
  Emit emit = {sizeof emit, builder_array(&output.rows), output.parents.at, output.errors.length / sizeof *errors,
               errors};
  const char *text = (const char *)output.texts.at;
  for (uint32_t i = 0; i < emit.error_count; text += errors[i++].text.length) errors[i].text.at = text;
  task.stopped = task.stopped || host_emit(&emit);
  builder_truncate(&output.rows, 0);
  output.parents.length = output.errors.length = output.texts.length = buffers_added = 0;
}

void output_end(void) {
  output_flush();
  Codec *codec = output.rows.codec;
  builder_free(&output.rows);
  buffer_free(&output.parents);
  buffer_free(&output.errors);
  buffer_free(&output.texts);
  output.has_parents = false;
  Py_XDECREF(codec);
}

void output_set_parent(uint32_t row) {
  output.has_parents = true;
  output.parent = row;
}

static inline void added(void) {
  if (output.has_parents) *(uint32_t *)buffer_extend(&output.parents, 4) = output.parent;
  if (output.rows.length >= task.binding->batch_rows || buffers_added >= task.binding->batch_bytes) output_flush();
}

// Keeps what was added since the output had `before` rows, or none of it.
static inline int settle(int status, uint32_t before) {
  output.unfinished = false;
  if (status) builder_truncate(&output.rows, before);
  else added();
  return status;
}

int output_add(PyObject *value) {
  uint32_t before = output.rows.length;
  output.unfinished = true;
  return settle(builder_add(&output.rows, value), before);
}

void output_add_null(void) {
  builder_add_null(&output.rows);
  added();
}

static void add_error_text(PyObject *text) {
  Py_ssize_t length;
  const char *bytes = PyUnicode_AsUTF8AndSize(text, &length);
  if (!bytes) out_of_memory();
  buffer_append(&output.texts, bytes, length);
  buffer_append(&output.errors, &(RowError){output.rows.length, {.length = length}}, sizeof(RowError));
  output_add_null();
  if (task.binding->fail_fast) output_flush();  // The host ends the call, and knows the row.
}

void output_add_error(void) {
  PyObject *text = failure_text();
  add_error_text(text);
  Py_DECREF(text);
}

int output_add_rows(PyObject *rows) {
  if (rows == Py_None) return 0;
  PyObject *iterator = PyObject_GetIter(rows), *row;
  if (!iterator) return codec_blame(output.rows.codec);
  int status = 0;
  while (!status && !task.stopped && (row = PyIter_Next(iterator))) {
    status = output_add(row);
    Py_DECREF(row);
  }
  Py_DECREF(iterator);
  return PyErr_Occurred() ? -1 : 0;
}

static PyObject *wants_more(int status) { return status ? NULL : PyBool_FromLong(!task.stopped); }

static PyObject *begin(PyObject *self, PyObject *codec) {
  builder_start(&output.rows, (Codec *)Py_NewRef(codec));
  buffers_added = 0;
  Py_RETURN_NONE;
}

static PyObject *put(PyObject *self, PyObject *value) { return wants_more(output_add(value)); }
static PyObject *put_rows(PyObject *self, PyObject *rows) { return wants_more(output_add_rows(rows)); }

static PyObject *put_error(PyObject *self, PyObject *error) {
  if (PyUnicode_Check(error)) {
    add_error_text(error);
  } else {
    PyErr_SetRaisedException(Py_NewRef(error));
    output_add_error();
  }
  Py_RETURN_NONE;
}

static PyObject *put_column(PyObject *self, PyObject *values) {
  if (builder_copy(&output.rows, values)) {
    added();
    return wants_more(0);
  }
  Py_ssize_t length = PyObject_Size(values);
  PyObject *iterator = length < 0 ? NULL : PyObject_GetIter(values);
  if (!iterator) return NULL;
  while (length--) {
    PyObject *value = PyIter_Next(iterator);
    if (!value && !PyErr_Occurred()) break;
    if (!value || output_add(value)) output_add_error();
    Py_XDECREF(value);
  }
  Py_DECREF(iterator);
  return wants_more(0);
}

FASTCALL(put_columns) {
  Builder *rows = &output.rows;
  uint32_t before = rows->length, after = before + PyLong_AsSsize_t(args[1]);
  int status = 0;
  output.unfinished = true;
  for (int i = 0; !status && i < rows->codec->count; i++) {
    Builder *column = &rows->children[i];
    status = builder_add_all(column, PyList_GET_ITEM(args[0], i));
    if (!status && column->length != after)
      status = codec_error(column->codec, PyExc_ValueError, "its length has changed");
  }
  rows->length = after;
  return wants_more(settle(status, before));
}

PyMethodDef output_functions[] = {
    {"begin", begin, METH_O},         {"put", put, METH_O},
    {"put_rows", put_rows, METH_O},   {"put_column", put_column, METH_O},
    {"put_error", put_error, METH_O}, FASTCALL_NAMED("put_columns", put_columns),
    {0},
};
