// Decimals. They pass as text, which is exact whatever the decimal module's context says.
#include "values.h"

enum { MOST_LIMBS = 8, MOST_DIGITS = 81, BILLION = 1000000000 };

static void negate(uint32_t *limbs, int count) {
  bool carry = true;
  for (int i = 0; i < count; i++) {
    limbs[i] = ~limbs[i] + carry;
    carry = carry && !limbs[i];
  }
}

PyObject *decimal_load(const Codec *codec, const uint8_t *at) {
  uint32_t limbs[MOST_LIMBS];
  int count = codec->width / 4;
  memcpy(limbs, at, codec->width);
  bool negative = limbs[count - 1] >> 31;
  if (negative) negate(limbs, count);

  // The text is written from its end.
  char text[sizeof "-" + MOST_DIGITS + sizeof "E-128"], *end = text + sizeof text, *start = end;
  for (int i = 0, exponent = abs(codec->scale); i < 3; i++, exponent /= 10) *--start = '0' + exponent % 10;
  *--start = codec->scale > 0 ? '-' : '+';
  *--start = 'E';
  do {
    uint64_t rest = 0;
    for (int i = count - 1; i >= 0; i--) {
      rest = rest << 32 | limbs[i];
      limbs[i] = rest / BILLION;
      rest %= BILLION;
    }
    for (uint32_t i = 0, digits = rest; i < 9; i++, digits /= 10) *--start = '0' + digits % 10;
    while (count && !limbs[count - 1]) count--;
  } while (count);
  if (negative) *--start = '-';

  PyObject *string = PyUnicode_FromStringAndSize(start, end - start);
  PyObject *value = string ? PyObject_CallOneArg(codec->cls, string) : NULL;
  Py_XDECREF(string);
  return value;
}

// Reads a number such as -12.50E+3. It gives false for any other text, and for one that would lose a digit.
static bool parse(const Codec *codec, const char *text, uint32_t *limbs) {
  bool negative = *text == '-';
  const char *first = text + negative, *end = first + strspn(first, "0123456789.");
  if (first == end) return false;
  const char *point = memchr(first, '.', end - first);
  int64_t shift = codec->scale + (*end ? strtoll(end + 1, NULL, 10) : 0) - (point ? end - point - 1 : 0);
  first += strspn(first, "0.");
  if (first == end) return true;

  int64_t digits = end - first - (point > first) + shift;
  if (digits > codec->precision) return false;
  int count = codec->width / 4;
  for (; digits > 0; digits--) {
    first += first == point;
    uint64_t carry = first < end ? *first++ - '0' : 0;
    for (int i = 0; i < count; i++, carry >>= 32) limbs[i] = carry += (uint64_t)limbs[i] * 10;
  }
  if (negative) negate(limbs, count);
  return first + strspn(first, "0.") == end;
}

int decimal_store(const Codec *codec, PyObject *value, uint8_t *at) {
  PyTypeObject *decimal = (PyTypeObject *)codec->cls;
  bool integer = PyLong_Check(value) && !PyBool_Check(value);
  if (!integer && !PyObject_TypeCheck(value, decimal)) return WRONG_TYPE;
  PyObject *string = integer ? PyLong_Type.tp_repr(value) : decimal->tp_str(value);
  if (!string) return codec_blame(codec);
  uint32_t limbs[MOST_LIMBS] = {0};
  bool fits = parse(codec, PyUnicode_AsUTF8(string), limbs);
  Py_DECREF(string);
  memcpy(at, limbs, codec->width);
  return fits ? 0 : codec_misfit(codec, value);
}
