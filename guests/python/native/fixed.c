// Values of a fixed width. Those in state are not aligned.
#include "values.h"

#define LOAD(type, at) ({ type value_; memcpy(&value_, at, sizeof value_); value_; })
#define STORE(type, at, value) ({ type value_ = (value); memcpy(at, &value_, sizeof value_); })

static inline int64_t load_signed(int width, const uint8_t *at) {
  return width == 8 ? LOAD(int64_t, at) : width == 4 ? LOAD(int32_t, at) : width == 2 ? LOAD(int16_t, at) : (int8_t)*at;
}

static inline void store_bits(int width, uint8_t *at, uint64_t bits) {
  if (width == 8) STORE(uint64_t, at, bits);
  else if (width == 4) STORE(uint32_t, at, bits);
  else if (width == 2) STORE(uint16_t, at, bits);
  else *at = bits;
}

static inline double load_float(int width, const uint8_t *at) {
  return width == 8 ? LOAD(double, at) : width == 4 ? LOAD(float, at) : PyFloat_Unpack2((const char *)at, true);
}

PyObject *fixed_load(const Codec *codec, const uint8_t *at) {
  int width = codec->width;
  switch (codec->kind) {
    case KIND_INT:
      return PyLong_FromLongLong(load_signed(width, at));
    case KIND_UINT:
      return PyLong_FromUnsignedLongLong(load_signed(width, at) & UINT64_MAX >> (64 - 8 * width));
    case KIND_FLOAT:
      return PyFloat_FromDouble(load_float(width, at));
    case KIND_FIXED_BINARY:
      return PyBytes_FromStringAndSize((const char *)at, width);
    case KIND_DECIMAL:
      return decimal_load(codec, at);
    default:
      return temporal_load(codec, load_signed(width, at));
  }
}

static inline bool is_integer(PyObject *value) { return PyLong_Check(value) && !PyBool_Check(value); }

static int store_integer(const Codec *codec, PyObject *value, uint8_t *at) {
  if (!is_integer(value)) return WRONG_TYPE;
  int overflow = 0, spare = 64 - 8 * codec->width;
  PyLongObject *integer = (PyLongObject *)value;
  int64_t n = PyUnstable_Long_IsCompact(integer) ? PyUnstable_Long_CompactValue(integer)
                                                 : PyLong_AsLongLongAndOverflow(value, &overflow);
  bool fits;
  if (codec->kind == KIND_INT) {
    fits = !overflow && n >= INT64_MIN >> spare && n <= INT64_MAX >> spare;
  } else if (overflow > 0 && !spare) {
    n = PyLong_AsUnsignedLongLong(value);
    fits = !PyErr_Occurred();
  } else {
    fits = !overflow && n >= 0 && (uint64_t)n <= UINT64_MAX >> spare;
  }
  if (!fits) return codec_misfit(codec, value);
  store_bits(codec->width, at, n);
  return 0;
}

static int pack_float(int width, double number, uint8_t *at) {
  if (width == 4) return PyFloat_Pack4(number, (char *)at, true);
  if (width == 2) return PyFloat_Pack2(number, (char *)at, true);
  STORE(double, at, number);
  return 0;
}

// A float becomes the nearest of its width, and an integer must stay as it is.
static int store_float(const Codec *codec, PyObject *value, uint8_t *at) {
  if (PyFloat_Check(value))
    return pack_float(codec->width, PyFloat_AS_DOUBLE(value), at) ? codec_misfit(codec, value) : 0;
  if (!is_integer(value)) return WRONG_TYPE;
  double number = PyLong_AsDouble(value);
  if (PyErr_Occurred() || pack_float(codec->width, number, at)) return codec_misfit(codec, value);
  PyObject *stored = fixed_load(codec, at);
  int same = stored ? PyObject_RichCompareBool(stored, value, Py_EQ) : -1;
  Py_XDECREF(stored);
  return same < 0 ? -1 : same ? 0 : codec_misfit(codec, value);
}

int fixed_store(const Codec *codec, PyObject *value, uint8_t *at) {
  switch (codec->kind) {
    case KIND_INT:
    case KIND_UINT:
      return store_integer(codec, value, at);
    case KIND_FLOAT:
      return store_float(codec, value, at);
    case KIND_FIXED_BINARY:
      if (!PyBytes_Check(value)) return WRONG_TYPE;
      if (PyBytes_GET_SIZE(value) != codec->width) {
        return codec_error(codec, PyExc_ValueError, "%zd bytes do not fit %S", PyBytes_GET_SIZE(value), codec->field);
      }
      memcpy(at, PyBytes_AS_STRING(value), codec->width);
      return 0;
    case KIND_DECIMAL:
      return decimal_store(codec, value, at);
    default: {
      int64_t ticks = 0;
      int status = temporal_store(codec, value, &ticks);
      store_bits(codec->width, at, ticks);
      return status;
    }
  }
}
