// The type Codec, and errors that name its field.
#include "values.h"

static const char *const kind_names[] = {
    "null", "bool",  "text",         "binary",  "list", "map",  "fixed_list", "struct",   "int",
    "uint", "float", "fixed_binary", "decimal", "date", "time", "timestamp",  "duration",
};

static PyObject *codec_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
  static char *names[] = {"field",  "label", "layout", "nullable", "children",  "names", "decode", "encode", "loose",
                          "kind",   "width", "cls",    "unit",     "precision", "scale", "zoned",  NULL};
  Codec c = {.cls = Py_None};
  const char *kind;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "OUUpO!O!OOps|iOLiip", names, &c.field, &c.label, &c.layout,
                                   &c.nullable, &PyTuple_Type, &c.child_tuple, &PyTuple_Type, &c.names, &c.decode,
                                   &c.encode, &c.loose, &kind, &c.width, &c.cls, &c.unit, &c.precision, &c.scale,
                                   &c.zoned)) {
    return NULL;
  }
  while (strcmp(kind, kind_names[c.kind])) {
    if (++c.kind == Py_ARRAY_LENGTH(kind_names)) return PyErr_Format(PyExc_ValueError, "there is no kind %s", kind);
  }
  Codec *codec = (Codec *)type->tp_alloc(type, 0);
  if (!codec) return NULL;
  c.ob_base = codec->ob_base;
  c.count = PyTuple_GET_SIZE(c.child_tuple);
  c.children = (Codec **)PySequence_Fast_ITEMS(c.child_tuple);
  c.decode = c.decode == Py_None ? NULL : c.decode;
  c.encode = c.encode == Py_None ? NULL : c.encode;
  PyObject *owned[] = {c.field, c.label, c.layout, c.child_tuple, c.names, c.cls, c.decode, c.encode};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(owned); i++) Py_XINCREF(owned[i]);
  *codec = c;
  return (PyObject *)codec;
}

static void codec_free(Codec *c) {
  PyObject *owned[] = {c->field, c->label,  c->layout, c->child_tuple, c->names,
                       c->cls,   c->decode, c->encode, c->seen,        c->places};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(owned); i++) Py_XDECREF(owned[i]);
  PyObject_Free(c);
}

PyTypeObject CodecType = {
    PyVarObject_HEAD_INIT(NULL, 0) "_wasmudf.Codec",
    sizeof(Codec),
    .tp_new = codec_new,
    .tp_dealloc = (destructor)codec_free,
    .tp_members = (PyMemberDef[]){{"field", Py_T_OBJECT_EX, offsetof(Codec, field), Py_READONLY},
                                  {"layout", Py_T_OBJECT_EX, offsetof(Codec, layout), Py_READONLY},
                                  {0}},
};

int codec_error(const Codec *codec, PyObject *type, const char *format, ...) {
  PyErr_Clear();
  va_list args;
  va_start(args, format);
  PyObject *problem = PyUnicode_FromFormatV(format, args);
  va_end(args);
  if (!problem) return codec_blame(codec);
  PyErr_Format(type, "%U: %U", codec->label, problem);
  Py_DECREF(problem);
  return -1;
}

int codec_misfit(const Codec *codec, PyObject *value) {
  return codec_error(codec, PyExc_ValueError, "%.100S does not fit %S", value, codec->field);
}

int codec_blame(const Codec *codec) {
  PyObject *error = PyErr_GetRaisedException();
  Py_XDECREF(PyObject_CallMethod(error, "add_note", "N", PyUnicode_FromFormat("in %U", codec->label)));
  PyErr_SetRaisedException(error);
  return -1;
}
