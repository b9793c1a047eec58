// Part of NumPy's own C files. Indices and counts are 32 bits wide in them, and 64 in Python.

static inline int fits_index(PyObject *extreme) {
  long long value = extreme ? PyLong_AsLongLong(extreme) : -1;
  Py_XDECREF(extreme);
  if (PyErr_Occurred()) {
    PyErr_Clear();  // The caller reports the cast that it could not make.
    return 0;
  }
  return NPY_MIN_INTP <= value && value <= NPY_MAX_INTP;
}

// NumPy would refuse to narrow an array into indices, as take and repeat must. This allows it when no value changes.
static inline int narrows_to_indices(PyArrayObject *array, PyArray_Descr *to) {
  if (to->type_num != NPY_INTP || !PyArray_ISINTEGER(array)) return 0;
  return PyArray_SIZE(array) == 0 || (fits_index(PyArray_Min(array, NPY_RAVEL_AXIS, NULL)) &&
                                      fits_index(PyArray_Max(array, NPY_RAVEL_AXIS, NULL)));
}

// Takes over a result, which is an array, a scalar, a new tuple of those, or null after an error.
static inline PyObject *widened(PyObject *result) {
  if (!result || (PyArray_Check(result) && !PyArray_ISINTEGER((PyArrayObject *)result))) return result;
  if (PyTuple_Check(result)) {
    for (Py_ssize_t i = 0; result && i < PyTuple_GET_SIZE(result); i++) {
      PyObject *item = widened(PyTuple_GET_ITEM(result, i));
      PyTuple_SET_ITEM(result, i, item);
      if (!item) Py_CLEAR(result);
    }
    return result;
  }
  PyObject *wide = PyArray_FromAny(result, PyArray_DescrFromType(NPY_INT64), 0, 0, 0, NULL);
  Py_DECREF(result);
  return PyArray_Return((PyArrayObject *)wide);
}
