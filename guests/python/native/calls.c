// The loops that call a function for each row. Each takes the function, the codec of its arguments, and the
// names of those that go by keyword.
#include "task.h"

// `first` comes before the row's values, unless it is null.
static inline PyObject *call_row(PyObject *const *args, const Cursor *c, uint32_t row, PyObject *first) {
  PyObject *function = args[0], *keywords = args[2], *result = NULL;
  int count = c->codec->count, read = 0, named = PyTuple_GET_SIZE(keywords);
  PyObject *stack[count + 2], **values = stack + 2;  // A callee may use the place before its arguments.
  while (read < count && (values[read] = value_at(c->codec->children[read], c->batch->rows->children[read], row)))
    read++;
  if (read == count) {
    int before = first != NULL;
    values[-1] = first;
    result = PyObject_Vectorcall(function, values - before, (before + count - named) | PY_VECTORCALL_ARGUMENTS_OFFSET,
                                 named ? keywords : NULL);
  }
  while (read--) Py_DECREF(values[read]);
  return result;
}

// Gives false at the end.
static inline bool next_row(Cursor *c, uint32_t *row) {
  while (c->at == c->end) {
    if (!cursor_advance(c)) return false;
  }
  *row = cursor_take(c);
  return !task.stopped;
}

static inline bool skipped(const Cursor *c, uint32_t row) { return c->has_skips && cursor_skips(c, row); }

FASTCALL(call_scalar) {
  Cursor c = cursor_start(STREAM_INPUT, (Codec *)args[1]);
  for (uint32_t row; next_row(&c, &row);) {
    if (skipped(&c, row)) {
      output_add_null();
      continue;
    }
    PyObject *result = call_row(args, &c, row, NULL);
    if (!result || output_add(result)) output_add_error();
    Py_XDECREF(result);
  }
  Py_RETURN_NONE;
}

FASTCALL(call_table) {
  Cursor c = cursor_start(STREAM_INPUT, (Codec *)args[1]);
  for (uint32_t row; next_row(&c, &row);) {
    if (skipped(&c, row)) continue;
    output_set_parent(row);
    PyObject *rows = call_row(args, &c, row, NULL);
    if (!rows || output_add_rows(rows)) output_add_error();
    Py_XDECREF(rows);
  }
  Py_RETURN_NONE;
}

FASTCALL(add_group) {
  Cursor c = cursor_start(STREAM_INPUT, (Codec *)args[1]);
  for (uint32_t row; next_row(&c, &row);) {
    if (skipped(&c, row)) continue;
    PyObject *result = call_row(args, &c, row, args[3]);
    if (!result) return NULL;
    Py_DECREF(result);
  }
  Py_RETURN_NONE;
}

FASTCALL(add_by_number) {
  Cursor c = cursor_start(STREAM_INPUT, (Codec *)args[1]);
  PyObject *partials = args[4];
  for (uint32_t row; next_row(&c, &row);) {
    Py_ssize_t number = ((const uint32_t *)c.batch->rows->children[c.codec->count]->buffers[1])[row];
    if (number == PyList_GET_SIZE(partials)) {
      PyObject *zero = PyObject_CallNoArgs(args[3]);
      if (!zero) zero = failure_text();
      if (PyList_Append(partials, zero)) out_of_memory();
      Py_DECREF(zero);
    }
    PyObject *partial = PyList_GET_ITEM(partials, number);
    if (PyUnicode_CheckExact(partial) || skipped(&c, row)) continue;
    PyObject *result = call_row(args, &c, row, partial);
    if (result) Py_DECREF(result);
    else PyList_SetItem(partials, number, failure_text());
  }
  Py_RETURN_NONE;
}

PyMethodDef call_functions[] = {
    FASTCALL_NAMED("call_scalar", call_scalar), FASTCALL_NAMED("call_table", call_table),
    FASTCALL_NAMED("add_group", add_group),     FASTCALL_NAMED("add_by_number", add_by_number),
    {0},
};
