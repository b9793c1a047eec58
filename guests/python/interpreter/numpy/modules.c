// NumPy's extension modules, which boot.c registers.
#include <Python.h>

#define MODULES(X)                 \
  X("_core", _multiarray_umath)    \
  X("linalg", _umath_linalg)       \
  X("fft", _pocketfft_umath)       \
  X("random", _bounded_integers)   \
  X("random", _common)             \
  X("random", _generator)          \
  X("random", _mt19937)            \
  X("random", _pcg64)              \
  X("random", _philox)             \
  X("random", _sfc64)              \
  X("random", bit_generator)       \
  X("random", mtrand)

#define DECLARE(package, name) PyMODINIT_FUNC PyInit_##name(void);
#define ENTRY(package, name) {"numpy." package "." #name, PyInit_##name},

MODULES(DECLARE)
struct _inittab numpy_modules[] = {MODULES(ENTRY){0}};
