// Part of NumPy's ctors.c. Indices are 32 bits wide here, and NumPy would refuse to narrow an array of
// default integers into them, as take, repeat and bincount must. This allows it when no value changes.

static int fits_index(PyObject *extreme) {
  long long value = extreme ? PyLong_AsLongLong(extreme) : -1;
  Py_XDECREF(extreme);
  if (PyErr_Occurred()) {
    PyErr_Clear();  // The caller reports the cast that it could not make.
    return 0;
  }
  return NPY_MIN_INTP <= value && value <= NPY_MAX_INTP;
}

static int narrows_to_indices(PyArrayObject *array, PyArray_Descr *to) {
  if (to->type_num != NPY_INTP || !PyArray_ISINTEGER(array)) return 0;
  return PyArray_SIZE(array) == 0 || (fits_index(PyArray_Min(array, NPY_RAVEL_AXIS, NULL)) &&
                                      fits_index(PyArray_Max(array, NPY_RAVEL_AXIS, NULL)));
}
