// The module _wasmudf, and the exports of the guest ABI.
#include "task.h"

Sdk sdk;
Task task;

static Block *request_block;  // During bind.

static PyObject *connect_sdk(PyObject *self, PyObject *args) {
  if (!PyArg_ParseTuple(args, "OOOOO", &sdk.bind, &sdk.describe, &sdk.simplify, &sdk.places, &sdk.column)) return NULL;
  Py_INCREF(args);  // For good.
  Py_RETURN_NONE;
}

static PyObject *read_constants(PyObject *self, PyObject *codec) {
  if (!request_block) return PyErr_Format(PyExc_RuntimeError, "the constants can be read only during bind");
  const ArrowArray *constants = ((const BindRequest *)request_block->at)->constants;
  return constants ? value_at((Codec *)codec, constants, 0) : PyTuple_New(0);
}

static PyObject *write_log(PyObject *self, PyObject *args) {
  int level;
  const char *text;
  Py_ssize_t length;
  if (!PyArg_ParseTuple(args, "iy#", &level, &text, &length)) return NULL;
  host_log(level, text, length);
  Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit__wasmudf(void) {
  static PyMethodDef functions[] = {
      {"connect", connect_sdk, METH_VARARGS},
      {"constants", read_constants, METH_O},
      {"log", write_log, METH_VARARGS},
      {0},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_wasmudf", .m_size = -1, .m_methods = functions};
  PyTypeObject *types[] = {&CodecType,  &BlockType,  &ViewType,     &ViewIteratorType,
                           &GroupsType, &ReaderType, &VariableType, &ScanType};
  PyMethodDef *tables[] = {input_functions, output_functions, call_functions, timer_functions};
  PyObject *module = temporal_start() ? NULL : PyModule_Create(&definition);
  for (size_t i = 0; module && i < Py_ARRAY_LENGTH(types); i++) {
    if (PyModule_AddType(module, types[i])) Py_CLEAR(module);
  }
  for (size_t i = 0; module && i < Py_ARRAY_LENGTH(tables); i++) {
    if (PyModule_AddFunctions(module, tables[i])) Py_CLEAR(module);
  }
  return module;
}

__attribute__((export_name("wasmudf_manifest"))) const Bytes *wasmudf_manifest(void) {
  static PyObject *manifest;  // Owns the text until the next call.
  static Bytes bytes;
  Py_XSETREF(manifest, boot_call("manifest"));
  Py_ssize_t length;
  if (!PyArg_Parse(manifest, "s#", &bytes.at, &length)) boot_fail_with_exception();
  bytes.length = length;
  return &bytes;
}

// A schema passes to and from Python as a tuple: name, format, nullable, the bytes of its metadata, children.

static Py_ssize_t metadata_size(const char *metadata) {
  const uint8_t *at = (const uint8_t *)metadata;
  for (uint32_t texts = at ? 2 * encoding_read_length(&at) : 0; texts; texts--) {
    uint32_t length = encoding_read_length(&at);
    at += length;
  }
  return (const char *)at - metadata;
}

static PyObject *schema_to_python(const ArrowSchema *s) {
  if (!s) Py_RETURN_NONE;
  PyObject *children = PyList_New(s->n_children);
  for (int i = 0; children && i < s->n_children; i++)
    children = value_with_item(children, i, schema_to_python(s->children[i]));
  const char *name = s->name ? s->name : "";
  return Py_BuildValue("(yyiy#N)", name, s->format, !!(s->flags & ARROW_NULLABLE), s->metadata ? s->metadata : "",
                       metadata_size(s->metadata), children);
}

// Gives memory that lives as long as `owner`.
static void *allocate(PyObject *owner, size_t size) {
  PyObject *bytes = PyBytes_FromStringAndSize(NULL, size);
  if (!bytes || PyList_Append(owner, bytes)) out_of_memory();
  Py_DECREF(bytes);
  return memset(PyBytes_AS_STRING(bytes), 0, size);
}

static ArrowSchema *schema_from_python(PyObject *owner, PyObject *tuple) {
  ArrowSchema *s = allocate(owner, sizeof *s);
  int nullable;
  Py_ssize_t size;
  PyObject *children;
  if (!PyArg_ParseTuple(tuple, "yypy#O!", &s->name, &s->format, &nullable, &s->metadata, &size, &PyList_Type,
                        &children)) {
    failure_end_call();
  }
  s->metadata = size ? s->metadata : NULL;
  s->flags = nullable ? ARROW_NULLABLE : 0;
  s->n_children = PyList_GET_SIZE(children);
  s->children = allocate(owner, s->n_children * sizeof *s->children);
  for (int i = 0; i < s->n_children; i++) s->children[i] = schema_from_python(owner, PyList_GET_ITEM(children, i));
  return s;
}

static const char *bytes_at(Bytes bytes) { return bytes.length ? bytes.at : ""; }

__attribute__((export_name("wasmudf_bind"))) const BindReply *wasmudf_bind(void) {
  static PyObject *owner;  // Of the reply's schema, until the next bind.
  static BindReply reply = {sizeof reply};
  if (!sdk.bind) boot_panic("this module binds no function");
  task.place = NO_PLACE;
  request_block = block_next(STREAM_REQUEST, 0);
  const BindRequest *sent = request_block->at;
  BindRequest r = {0};
  memcpy(&r, sent, Py_MIN(sent->size, sizeof r));

  PyObject *answer =
      PyObject_CallFunction(sdk.bind, "I(NNNN)LLy#s#", r.function, schema_to_python(r.input), schema_to_python(r.right),
                            schema_to_python(r.initial), schema_to_python(r.key), (long long)r.processing_time,
                            (long long)r.watermark, bytes_at(r.local_zone), (Py_ssize_t)r.local_zone.length,
                            bytes_at(r.session_zone), (Py_ssize_t)r.session_zone.length);
  if (!answer) failure_end_call();
  Py_CLEAR(request_block);
  PyObject *run = PyTuple_GET_ITEM(answer, 0), *result = PyTuple_GET_ITEM(answer, 1);
  Binding *binding = reply.handle = malloc(sizeof *binding);
  Py_XSETREF(owner, Py_BuildValue("[O]", result));
  if (!binding || !owner) out_of_memory();
  *binding = (Binding){Py_NewRef(run), r.batch_rows, r.batch_bytes, r.flags & REQUEST_FAIL_FAST};
  reply.result = result == Py_None ? NULL : schema_from_python(owner, result);
  Py_DECREF(answer);
  return &reply;
}

__attribute__((export_name("wasmudf_run"))) int32_t wasmudf_run(const Binding *binding, int32_t phase) {
  task = (Task){binding, .turn = task.turn + 1, .place = NO_PLACE};
  PyObject *result = PyObject_CallFunction(binding->run, "i", phase);
  // Once the run is stopped, a function that was cut short may well raise something.
  if (!result && !task.stopped) failure_end_call();
  PyErr_Clear();
  Py_XDECREF(result);
  state_write_back();
  output_end();
  for (int i = 0; i < BATCH_STREAMS; i++) Py_CLEAR(task.blocks[i]);
  task = (Task){.turn = task.turn + 1};
  return 0;
}

__attribute__((export_name("wasmudf_close"))) void wasmudf_close(Binding *binding) {
  Py_DECREF(binding->run);
  free(binding);
}
