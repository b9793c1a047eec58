// Dates, times, timestamps and durations. Arrow counts ticks of codec->unit, and Python has microseconds.
#include "values.h"
// After Python.h.
#include <datetime.h>

enum { DAY = 86400, MICROSECOND = 1000, SECOND = 1000000000, MOST_DAYS = 999999999 };

// The years 1 to 9999.
static const int64_t first_second = -62135596800, last_second = 253402300799;

int temporal_start(void) {
  PyDateTime_IMPORT;
  return PyDateTimeAPI ? 0 : -1;
}

static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

static PyObject *unfit(const Codec *codec, int64_t ticks, const char *problem) {
  codec_error(codec, PyExc_ValueError, "the %S value %lld is %s", codec->field, (long long)ticks, problem);
  return NULL;
}

PyObject *temporal_load(const Codec *codec, int64_t ticks) {
  time_t seconds;
  int micros = 0;
  if (codec->unit >= SECOND) {
    seconds = ticks * (codec->unit / SECOND);
  } else {
    int64_t per_second = SECOND / codec->unit;
    seconds = floor_divide(ticks, per_second);
    int nanos = (ticks - seconds * per_second) * codec->unit;
    if (nanos % MICROSECOND) return unfit(codec, ticks, "finer than Python's microseconds");
    micros = nanos / MICROSECOND;
  }

  static const char out_of_range[] = "outside Python's range";
  if (codec->kind == KIND_DURATION) {
    int64_t days = floor_divide(seconds, DAY);
    if (llabs(days) > MOST_DAYS) return unfit(codec, ticks, out_of_range);
    return PyDelta_FromDSU(days, seconds - days * DAY, micros);
  }
  if (codec->kind == KIND_TIME) {
    if (seconds < 0 || seconds >= DAY) return unfit(codec, ticks, out_of_range);
    return PyTime_FromTime(seconds / 3600, seconds / 60 % 60, seconds % 60, micros);
  }
  if (seconds < first_second || seconds > last_second) return unfit(codec, ticks, out_of_range);
  struct tm t;
  gmtime_r(&seconds, &t);
  if (codec->kind == KIND_DATE) {
    if (seconds % DAY || micros) return unfit(codec, ticks, "not a whole day");
    return PyDate_FromDate(t.tm_year + 1900, t.tm_mon + 1, t.tm_mday);
  }
  return PyDateTimeAPI->DateTime_FromDateAndTime(t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, t.tm_hour, t.tm_min,
                                                 t.tm_sec, micros, codec->zoned ? PyDateTime_TimeZone_UTC : Py_None,
                                                 PyDateTimeAPI->DateTimeType);
}

typedef struct {
  int64_t seconds;
  int micros;  // Less than a second either way.
} Span;

static Span span_of(PyObject *delta) {
  return (Span){(int64_t)PyDateTime_DELTA_GET_DAYS(delta) * DAY + PyDateTime_DELTA_GET_SECONDS(delta),
                PyDateTime_DELTA_GET_MICROSECONDS(delta)};
}

static int64_t midnight_of(PyObject *date) {
  return timegm(&(struct tm){.tm_year = PyDateTime_GET_YEAR(date) - 1900,
                             .tm_mon = PyDateTime_GET_MONTH(date) - 1,
                             .tm_mday = PyDateTime_GET_DAY(date)});
}

static int instant_of(const Codec *codec, PyObject *value, Span *span) {
  PyObject *zone = PyDateTime_DATE_GET_TZINFO(value);
  bool aware = zone != Py_None;
  Span offset = {0};
  if (aware && zone != PyDateTime_TimeZone_UTC) {
    PyObject *delta = PyObject_CallMethod(value, "utcoffset", NULL);
    if (!delta) return codec_blame(codec);
    aware = PyDelta_Check(delta);
    if (aware) offset = span_of(delta);
    Py_DECREF(delta);
  }
  if (aware != codec->zoned) {
    return codec_error(codec, PyExc_ValueError, "%S has %s zone, but %S has %s", value, aware ? "a" : "no",
                       codec->field, aware ? "none" : "one");
  }
  int clock = PyDateTime_DATE_GET_HOUR(value) * 3600 + PyDateTime_DATE_GET_MINUTE(value) * 60 +
              PyDateTime_DATE_GET_SECOND(value);
  *span = (Span){midnight_of(value) + clock - offset.seconds, PyDateTime_DATE_GET_MICROSECOND(value) - offset.micros};
  return 0;
}

int temporal_store(const Codec *codec, PyObject *value, int64_t *ticks) {
  Span span = {0};
  if (codec->kind == KIND_TIMESTAMP && PyDateTime_Check(value)) {
    if (instant_of(codec, value, &span)) return -1;
  } else if (codec->kind == KIND_DATE && PyDate_Check(value) && !PyDateTime_Check(value)) {
    span.seconds = midnight_of(value);
  } else if (codec->kind == KIND_DURATION && PyDelta_Check(value)) {
    span = span_of(value);
  } else if (codec->kind == KIND_TIME && PyTime_Check(value)) {
    if (PyDateTime_TIME_GET_TZINFO(value) != Py_None) return codec_misfit(codec, value);
    span.seconds = PyDateTime_TIME_GET_HOUR(value) * 3600 + PyDateTime_TIME_GET_MINUTE(value) * 60 +
                   PyDateTime_TIME_GET_SECOND(value);
    span.micros = PyDateTime_TIME_GET_MICROSECOND(value);
  } else {
    return WRONG_TYPE;
  }

  int64_t nanos = (int64_t)span.micros * MICROSECOND;
  __int128 exact = codec->unit >= SECOND ? span.seconds / (codec->unit / SECOND)
                                         : (__int128)span.seconds * (SECOND / codec->unit) + nanos / codec->unit;
  *ticks = exact;
  return nanos % codec->unit || *ticks != exact ? codec_misfit(codec, value) : 0;
}
