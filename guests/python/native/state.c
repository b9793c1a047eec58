// State variables and timers. They act on the key of the task's current group.
#include "task.h"

enum { PAGE = 16 << 10, SMALL_PAGE = 256 };

typedef struct Variable {
  PyObject_HEAD
  int index, is_value;
  Builder key, value;  // They own their codecs. Only a map has the first.
  uint32_t changes, clears;
  // A value is read from the host at most once in a turn, and written back once.
  uint64_t turn;
  Buffer held;
  bool present, dirty;
  struct Variable *next_dirty;
} Variable;

static Variable *first_dirty;  // The list owns its variables.
static Buffer key_bytes, value_bytes;

static bool has_key(void) {
  if (!task.in_group) PyErr_SetString(PyExc_RuntimeError, "state and timers can be used only during a call for a key");
  return task.in_group;
}

static bool takes(Py_ssize_t count, int least, int most) {
  if (count >= least && count <= most) return has_key();
  PyErr_Format(PyExc_TypeError, "the method cannot take %zd arguments", count);
  return false;
}

static bool encode(Builder *b, PyObject *value, Buffer *out) {
  builder_truncate(b, 0);
  if (builder_add(b, value)) return false;
  out->length = 0;
  encoding_write(out, b, 0);
  return true;
}

static PyObject *decode(const Builder *b, const uint8_t *at) { return encoding_read(b->codec, &at); }

static bool fetch(const Variable *v, uint32_t key_length, Buffer *into) {
  int length = SMALL_PAGE;
  do {
    buffer_reserve(into, length);
    length = host_state_get(task.group, v->index, key_bytes.at, key_length, into->at, into->room);
  } while (length > (int)into->room);
  return length >= 0;
}

static bool holds_value(Variable *v) {
  if (v->turn != task.turn) v->present = fetch(v, 0, &v->held);
  v->turn = task.turn;
  return v->present;
}

static void hold_change(Variable *v, bool present) {
  v->turn = task.turn;
  v->present = present;
  if (v->dirty) return;
  v->dirty = true;
  v->next_dirty = first_dirty;
  first_dirty = (Variable *)Py_NewRef(v);
}

void state_write_back(void) {
  for (Variable *v; (v = first_dirty); Py_DECREF(v)) {
    first_dirty = v->next_dirty;
    v->dirty = false;
    if (task.stopped) continue;
    if (v->present) host_state_put(task.group, v->index, NULL, 0, v->held.at, v->held.length);
    else host_state_delete(task.group, v->index, NULL, 0);
  }
}

FASTCALL(variable_get) {
  Variable *v = (Variable *)self;
  int keys = !v->is_value;
  if (!takes(count, keys, keys + 1) || (keys && !encode(&v->key, args[0], &key_bytes))) return NULL;
  if (keys ? fetch(v, key_bytes.length, &value_bytes) : holds_value(v)) {
    return decode(&v->value, keys ? value_bytes.at : v->held.at);
  }
  return Py_NewRef(count > keys ? args[keys] : Py_None);
}

FASTCALL(variable_put) {
  Variable *v = (Variable *)self;
  int keys = v->key.codec != NULL;
  if (!takes(count, keys + 1, keys + 1) || (keys && !encode(&v->key, args[0], &key_bytes))) return NULL;
  if (!encode(&v->value, args[keys], v->is_value ? &v->held : &value_bytes)) return NULL;
  if (v->is_value) hold_change(v, true);
  else
    host_state_put(task.group, v->index, key_bytes.at, keys ? key_bytes.length : 0, value_bytes.at, value_bytes.length);
  v->changes++;
  Py_RETURN_NONE;
}

static PyObject *variable_has(Variable *v, PyObject *key) {
  if (!has_key() || !encode(&v->key, key, &key_bytes)) return NULL;
  return PyBool_FromLong(host_state_get(task.group, v->index, key_bytes.at, key_bytes.length, NULL, 0) >= 0);
}

static PyObject *variable_discard(Variable *v, PyObject *key) {
  if (!has_key() || !encode(&v->key, key, &key_bytes)) return NULL;
  host_state_delete(task.group, v->index, key_bytes.at, key_bytes.length);
  v->changes++;
  Py_RETURN_NONE;
}

static PyObject *variable_clear(Variable *v, PyObject *unused) {
  if (!has_key()) return NULL;
  if (v->is_value) hold_change(v, false);
  else host_state_delete(task.group, v->index, NULL, 0);
  v->clears++;
  Py_RETURN_NONE;
}

static PyObject *variable_exists(Variable *v, PyObject *unused) {
  if (!has_key()) return NULL;
  return PyBool_FromLong(v->is_value ? holds_value(v) : host_state_scan(task.group, v->index, NULL, 0, NULL, 0) != 0);
}

typedef struct {
  PyObject_HEAD
  Variable *variable;
  uint64_t turn;
  uint32_t changes, clears;  // The variable's, when the page was read and when the scan began.
  Buffer page, after;
  uint32_t at;
  bool ended;
} Scan;

static PyObject *variable_scan(Variable *v, PyObject *unused) {
  Scan *scan = has_key() ? PyObject_New(Scan, &ScanType) : NULL;
  if (scan) *scan = (Scan){scan->ob_base, (Variable *)Py_NewRef(v), task.turn, v->changes, v->clears};
  return (PyObject *)scan;
}

static bool read_page(Scan *s) {
  // A loop that changes the variable at each step would waste most of a large page.
  int length = s->changes == s->variable->changes ? -PAGE : -SMALL_PAGE;
  while (length < 0) {
    buffer_reserve(&s->page, -length);
    length = host_state_scan(task.group, s->variable->index, s->after.at, s->after.length, s->page.at, -length);
  }
  s->changes = s->variable->changes;
  s->at = 0;
  return (s->page.length = length);
}

static PyObject *scan_next(Scan *s) {
  Variable *v = s->variable;
  if (s->ended) return NULL;
  if (s->turn != task.turn) return PyErr_Format(PyExc_RuntimeError, "a loop over state cannot outlive its key's call");
  bool stale = s->at == s->page.length || (v->key.codec && s->changes != v->changes);
  if ((s->ended = s->clears != v->clears || (stale && !read_page(s)))) return NULL;

  const uint8_t *at = s->page.at + s->at;
  uint32_t length = encoding_read_length(&at);
  s->after.length = 0;
  buffer_append(&s->after, at, length);
  at += length;
  length = encoding_read_length(&at);
  s->at = at + length - s->page.at;
  PyObject *value = decode(&v->value, at);
  return value && v->key.codec ? Py_BuildValue("(NN)", decode(&v->key, s->after.at), value) : value;
}

static void scan_free(Scan *s) {
  buffer_free(&s->page);
  buffer_free(&s->after);
  Py_DECREF(s->variable);
  PyObject_Free(s);
}

PyTypeObject ScanType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.Scan", sizeof(Scan), .tp_dealloc = (destructor)scan_free,
    .tp_iter = PyObject_SelfIter, .tp_iternext = (iternextfunc)scan_next,
};

static PyObject *variable_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
  int index;
  const char *kind;
  PyObject *key, *value;
  if (!PyArg_ParseTuple(args, "isOO!", &index, &kind, &key, &CodecType, &value)) return NULL;
  Variable *v = (Variable *)type->tp_alloc(type, 0);
  if (!v) return NULL;
  v->index = index;
  v->is_value = !strcmp(kind, "value");
  if (key != Py_None) builder_start(&v->key, (Codec *)Py_NewRef(key));
  builder_start(&v->value, (Codec *)Py_NewRef(value));
  return (PyObject *)v;
}

static void variable_free(Variable *v) {
  Py_XDECREF(v->key.codec);
  Py_DECREF(v->value.codec);
  builder_free(&v->key);
  builder_free(&v->value);
  buffer_free(&v->held);
  Py_TYPE(v)->tp_free(v);
}

PyTypeObject VariableType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.Variable",
    sizeof(Variable),
    .tp_flags = Py_TPFLAGS_BASETYPE,
    .tp_new = variable_new,
    .tp_dealloc = (destructor)variable_free,
    .tp_methods = (PyMethodDef[]){FASTCALL_NAMED("get", variable_get),
                                  FASTCALL_NAMED("put", variable_put),
                                  {"has", (PyCFunction)variable_has, METH_O},
                                  {"discard", (PyCFunction)variable_discard, METH_O},
                                  {"clear", (PyCFunction)variable_clear, METH_NOARGS},
                                  {"exists", (PyCFunction)variable_exists, METH_NOARGS},
                                  {"scan", (PyCFunction)variable_scan, METH_NOARGS},
                                  {0}},
};

static PyObject *change_timer(PyObject *time, bool set) {
  int64_t milliseconds = PyLong_AsLongLong(time);
  if (PyErr_Occurred() || !has_key()) return NULL;
  if (set) host_timer_set(task.group, milliseconds);
  else host_timer_delete(task.group, milliseconds);
  Py_RETURN_NONE;
}

static PyObject *set_timer(PyObject *self, PyObject *time) { return change_timer(time, true); }
static PyObject *delete_timer(PyObject *self, PyObject *time) { return change_timer(time, false); }

static PyObject *list_timers(PyObject *self, PyObject *unused) {
  if (!has_key()) return NULL;
  uint32_t count = SMALL_PAGE / 8;
  do {
    buffer_reserve(&value_bytes, 8ull * count);
    count = host_timer_list(task.group, value_bytes.at, value_bytes.room / 8);
  } while (count > value_bytes.room / 8);
  PyObject *times = PyList_New(count);
  for (uint32_t i = 0; times && i < count; i++) {
    times = value_with_item(times, i, PyLong_FromLongLong(((const int64_t *)value_bytes.at)[i]));
  }
  return times;
}

PyMethodDef timer_functions[] = {
    {"set_timer", set_timer, METH_O}, {"delete_timer", delete_timer, METH_O}, {"timers", list_timers, METH_NOARGS}, {0},
};
