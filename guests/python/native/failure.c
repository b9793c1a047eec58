// What becomes of an exception.
#include "task.h"

// The host takes a trap after this line for the memory limit, even if no memory.grow was refused.
void out_of_memory(void) {
  static const char line[] = "\nfatal error: out of memory\n";
  write(STDERR_FILENO, line, sizeof line - 1);
  __builtin_trap();
}

// The SDK tells a lack of memory by raising MemoryError, and may fail in other ways for that lack.
static PyObject *describe(PyObject *error) {
  PyObject *text = PyObject_CallOneArg(sdk.describe, error);
  if (text && PyUnicode_AsUTF8(text)) return text;
  if (PyErr_ExceptionMatches(PyExc_MemoryError) || PyErr_GivenExceptionMatches(error, PyExc_MemoryError)) out_of_memory();
  boot_panic(Py_TYPE(error)->tp_name);
}

void failure_end_call(void) {
  int kind = PyErr_ExceptionMatches(PyExc_Exception) ? FAIL_ERROR : FAIL_PANIC;
  Py_ssize_t length;
  const char *text = PyUnicode_AsUTF8AndSize(describe(PyErr_GetRaisedException()), &length);
  output_flush();
  host_fail(kind, task.place, text, length);
}

PyObject *failure_text(void) {
  if (!PyErr_ExceptionMatches(PyExc_Exception)) failure_end_call();
  PyObject *error = PyErr_GetRaisedException(), *text = describe(error);
  Py_DECREF(error);
  return text;
}
