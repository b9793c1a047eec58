// Reads the host's streams by group, and within a group by row or by stretch of rows.
#include "task.h"

static const Batch *latest(int stream) { return task.blocks[stream] ? task.blocks[stream]->at : NULL; }

static const Batch *fetch(int stream) {
  // Both name rows of the batch that is about to go.
  state_write_back();
  output_flush();
  Py_CLEAR(task.blocks[stream]);
  if (!task.stopped) task.blocks[stream] = block_next(stream, task.group);
  return latest(stream);
}

static const Batch *batch_with_group(int stream) {
  const Batch *batch = latest(stream);
  return batch && task.group < batch->first_group + batch->group_count ? batch : fetch(stream);
}

Cursor cursor_start(int stream, Codec *codec) { return (Cursor){codec, stream, task.turn, .more = true}; }

bool cursor_advance(Cursor *c) {
  c->at = c->end = 0;
  if (!c->more) return false;
  const Batch *batch = c->batch = task.in_group && !c->batch ? batch_with_group(c->stream) : fetch(c->stream);
  if (!task.in_group) task.place = NO_PLACE;
  if (!batch) {
    task.stopped |= task.in_group;  // A group is cut short only when the caller has closed the run.
    return c->more = false;
  }
  if (task.in_group) {
    uint32_t index = task.group - batch->first_group;
    c->at = batch->group_starts[index];
    c->end = batch->group_ends[index];
    c->more = batch->flags & BATCH_UNFINISHED && index + 1 == batch->group_count;
  } else {
    c->end = batch->rows->length;
  }
  c->has_skips = false;
  for (int i = 0; i < c->codec->count; i++) {
    c->has_skips |= !c->codec->children[i]->nullable && batch->rows->children[i]->null_count;
  }
  return true;
}

bool cursor_skips(const Cursor *c, uint32_t row) {
  for (int i = 0; i < c->codec->count; i++) {
    if (!c->codec->children[i]->nullable && arrow_is_null(c->batch->rows->children[i], row)) return true;
  }
  return false;
}

typedef enum { SHAPE_ROW, SHAPE_FIRST, SHAPE_VIEW } Shape;

// Both iterators own the codec in their cursor. That of groups uses no more of it than the stream.
typedef struct {
  PyObject_HEAD
  Cursor cursor;
  Shape shape;
} Iterator;

static PyObject *iterator_new(PyTypeObject *type, PyObject *const *args) {
  Iterator *it = PyObject_New(Iterator, type);
  if (!it) return NULL;
  it->cursor = cursor_start(PyLong_AsInt(args[0]), (Codec *)Py_NewRef(args[1]));
  it->shape = PyLong_AsInt(args[2]);
  return (PyObject *)it;
}

static void iterator_free(Iterator *it) {
  Py_DECREF(it->cursor.codec);
  PyObject_Free(it);
}

static inline PyObject *shaped(const Iterator *it, const ArrowArray *rows, uint32_t row) {
  const Codec *codec = it->cursor.codec;
  return it->shape == SHAPE_FIRST ? value_at(codec->children[0], rows->children[0], row) : value_at(codec, rows, row);
}

static PyObject *take_rest(Cursor *c) {
  uint32_t from = c->at;
  c->at = c->end;
  return view_new(task.blocks[c->stream], c->codec, c->batch->rows, from, c->end - from);
}

static PyObject *reader_next(Iterator *it) {
  Cursor *c = &it->cursor;
  if (c->turn != task.turn) return NULL;
  for (;;) {
    while (c->at == c->end) {
      if (!cursor_advance(c)) return NULL;
    }
    if (it->shape == SHAPE_VIEW) return take_rest(c);
    uint32_t row = cursor_take(c);
    if (!c->has_skips || !cursor_skips(c, row)) return shaped(it, c->batch->rows, row);
  }
}

static PyObject *groups_next(Iterator *it) {
  state_write_back();
  task.group += task.in_group;
  task.turn++;
  task.place = NO_PLACE;
  const Batch *batch = task.stopped ? NULL : batch_with_group(it->cursor.stream);
  if (!(task.in_group = batch)) return NULL;
  task.place = task.group = Py_MAX(task.group, batch->first_group);
  if (batch->keys) return shaped(it, batch->keys, task.group - batch->first_group);
  return value_decoded(it->cursor.codec, value_struct(it->cursor.codec, NULL, 0));
}

PyTypeObject ReaderType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.Reader", sizeof(Iterator), .tp_dealloc = (destructor)iterator_free,
    .tp_iter = PyObject_SelfIter, .tp_iternext = (iternextfunc)reader_next,
};

PyTypeObject GroupsType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.Groups", sizeof(Iterator), .tp_dealloc = (destructor)iterator_free,
    .tp_iter = PyObject_SelfIter, .tp_iternext = (iternextfunc)groups_next,
};

FASTCALL(start_groups) { return iterator_new(&GroupsType, args); }
FASTCALL(start_reader) { return iterator_new(&ReaderType, args); }

FASTCALL(read_whole) {
  Cursor cursor = cursor_start(PyLong_AsInt(args[0]), (Codec *)args[1]);
  return cursor_advance(&cursor) ? take_rest(&cursor) : PyErr_Format(PyExc_EOFError, "the run was closed");
}

PyMethodDef input_functions[] = {
    FASTCALL_NAMED("groups", start_groups),
    FASTCALL_NAMED("read", start_reader),
    FASTCALL_NAMED("whole", read_whole),
    {0},
};
