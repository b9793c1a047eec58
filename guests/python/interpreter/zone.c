// Local time. wasi-libc knows only UTC, so the linker sends CPython's calls of localtime_r and mktime
// here, and the module _wasmudf_zone sets the zone that they use.
#include <Python.h>
#include <errno.h>
#include <stdbool.h>
#include <time.h>

#include "boot.h"

enum { HOUR = 3600, DAY = 24 * HOUR, MONTH = 30 * DAY };

// Two days inside the years 1 to 9999, so that a rule can make a datetime of any instant that it gets.
static const time_t first_instant = -62135596800 + 2 * DAY, last_instant = 253402300799 - 2 * DAY;

typedef struct {
  int offset;  // Seconds east of UTC.
  int dst;
  const char *name;
} Period;

static PyObject *rule;   // Null for UTC.
static PyObject *names;  // Keeps each name for good, as a struct tm points into it.

// Sets an exception when it fails.
static bool period_at(time_t instant, Period *period) {
  watch_note(WATCH_ZONE);
  *period = (Period){0, 0, "UTC"};
  if (!rule) return true;
  PyObject *answer = PyObject_CallFunction(rule, "L", Py_MAX(first_instant, Py_MIN(instant, last_instant)));
  PyObject *name;
  bool ok = answer && PyArg_Parse(answer, "(ipU)", &period->offset, &period->dst, &name) &&
            (name = PyDict_SetDefault(names, name, name)) && (period->name = PyUnicode_AsUTF8(name));
  Py_XDECREF(answer);
  return ok;
}

struct tm *__wrap_localtime_r(const time_t *instant, struct tm *local) {
  Period period;
  time_t wall;
  if (!period_at(*instant, &period)) {
    PyErr_Clear();
    errno = EINVAL;
    return NULL;
  }
  if (__builtin_add_overflow(*instant, period.offset, &wall)) {
    errno = EOVERFLOW;
    return NULL;
  }
  if (!gmtime_r(&wall, local)) return NULL;
  local->tm_gmtoff = period.offset;
  local->tm_isdst = period.dst;
  local->tm_zone = period.name;
  return local;
}

// Gives the period in which clocks show wall. If they show it twice or never, that is the earlier one.
static bool period_showing(time_t wall, Period *period) {
  Period before, after, found;
  if (!period_at(wall - DAY, &before) || !period_at(wall - before.offset, period)) return false;
  if (period->offset == before.offset) return true;
  after = *period;
  if (!period_at(wall - after.offset, &found)) return false;
  *period = found.offset == after.offset ? after : before;
  return true;
}

// For a caller who says whether daylight saving applies: takes the offset of a nearby period that agrees.
static bool insist_on_dst(time_t wall, bool dst, Period *period) {
  for (int months = 0; months <= 12; months++) {
    for (int side = -1; side <= 1; side += 2) {
      Period near;
      if (!period_at(wall + side * (DAY + months * MONTH), &near)) return false;
      if (near.dst == dst) {
        *period = near;
        return true;
      }
    }
  }
  period->offset += dst ? HOUR : -HOUR;
  return true;
}

time_t __wrap_mktime(struct tm *local) {
  struct tm fields = *local;
  fields.tm_wday = -1;
  time_t wall = timegm(&fields);
  if (fields.tm_wday < 0) return -1;

  Period period;
  bool stated = local->tm_isdst >= 0, dst = local->tm_isdst > 0;
  if (!period_showing(wall, &period) || (stated && period.dst != dst && !insist_on_dst(wall, dst, &period))) {
    PyErr_Clear();
    return -1;
  }
  time_t instant = wall - period.offset;
  return __wrap_localtime_r(&instant, local) ? instant : -1;
}

static bool set_attribute(PyObject *module, const char *name, PyObject *value) {
  return PyModule_Add(module, name, value) == 0;
}

// The module time worked out these from this year's January and July, once, when it was imported.
static bool update_time_module(void) {
  const time_t year = 365 * DAY + 6 * HOUR, new_year = time(NULL) / year * year;
  Period january, july;
  if (!period_at(new_year, &january) || !period_at(new_year + year / 2, &july)) return false;
  Period winter = july.offset < january.offset ? july : january, summer = july.offset < january.offset ? january : july;

  PyObject *module = PyImport_ImportModule("time");
  bool ok = module && set_attribute(module, "timezone", PyLong_FromLong(-winter.offset)) &&
            set_attribute(module, "altzone", PyLong_FromLong(-summer.offset)) &&
            set_attribute(module, "daylight", PyLong_FromLong(winter.offset != summer.offset)) &&
            set_attribute(module, "tzname", Py_BuildValue("(ss)", winter.name, summer.name));
  Py_XDECREF(module);
  return ok;
}

static PyObject *set_rule(PyObject *module, PyObject *callable) {
  PyObject *previous = rule;
  rule = callable == Py_None ? NULL : Py_NewRef(callable);
  if (!update_time_module()) {
    Py_XSETREF(rule, previous);
    return NULL;
  }
  Py_XDECREF(previous);
  Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit__wasmudf_zone(void) {
  static PyMethodDef functions[] = {
      {"set_rule", set_rule, METH_O,
       "Sets the local zone, or UTC for None. The rule takes seconds since 1970, and returns a tuple: the\n"
       "offset in seconds east of UTC, whether daylight saving applies, and the zone's short name."},
      {0},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_wasmudf_zone", .m_size = -1, .m_methods = functions};
  names = PyDict_New();
  return names ? PyModule_Create(&definition) : NULL;
}
