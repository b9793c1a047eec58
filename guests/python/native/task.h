// One call of wasmudf_run: where it is in its streams, its output and its state.
//
// The loops over groups are in Python (wasmudf/guest/_loops.py), and those over rows are here. The module's functions
// are described in wasmudf/guest/_native.pyi. They trust the SDK to pass what it says there.
#pragma once

#include "values.h"

// A handle is the address of one of these.
typedef struct {
  PyObject *run;
  uint32_t batch_rows, batch_bytes;
  bool fail_fast;
} Binding;

typedef struct {
  const Binding *binding;
  Block *blocks[BATCH_STREAMS];  // The latest of each stream, or null.
  uint64_t group;
  uint64_t turn;  // Changes with the group and the task, so that what belonged to an earlier one can tell.
  int64_t place;  // For `fail`.
  bool in_group;
  bool stopped;  // No more output is wanted.
} Task;
extern Task task;

#define FASTCALL(name) static PyObject *name(PyObject *self, PyObject *const *args, Py_ssize_t count)
#define FASTCALL_NAMED(name, function) {name, (PyCFunction)function, METH_FASTCALL}

// failure.c. Each takes the exception that is set.

// Gives the text of a row's error. It ends the call if the exception is more than that.
PyObject *failure_text(void);
_Noreturn void failure_end_call(void);

// input.c

// A place in the current group of a stream, or in a stream without groups.
typedef struct {
  Codec *codec;  // Borrowed.
  int stream;
  uint64_t turn;
  const Batch *batch;  // Valid during that turn.
  uint32_t at, end;
  bool more;       // A stretch of rows may follow this one.
  bool has_skips;  // The batch has a null in a column that the function takes none of.
} Cursor;

extern PyTypeObject GroupsType, ReaderType;
extern PyMethodDef input_functions[];

Cursor cursor_start(int stream, Codec *codec);
// Moves to the next stretch of rows, which may be empty. It gives false at the end.
bool cursor_advance(Cursor *cursor);
bool cursor_skips(const Cursor *cursor, uint32_t row);

static inline uint32_t cursor_take(Cursor *cursor) {
  if (!task.in_group) task.place = cursor->batch->first_row + cursor->at;
  return cursor->at++;
}

// output.c

extern PyMethodDef output_functions[];

// The input row that a table function's rows belong to.
void output_set_parent(uint32_t row);
int output_add(PyObject *value);
void output_add_null(void);
// Adds the exception that is set as a row's error.
void output_add_error(void);
int output_add_rows(PyObject *rows);
void output_flush(void);
void output_end(void);

// calls.c

extern PyMethodDef call_functions[];

// state.c

extern PyTypeObject VariableType, ScanType;
extern PyMethodDef timer_functions[];

// Sends the host the values that were set, which must be before the group or its batch is left.
void state_write_back(void);
