// The ways of reporting an error that NumPy expects and WebAssembly lacks.
#include "boot.h"

// No instruction sets a floating-point flag here. NumPy also raises them itself, and that is the only
// way in which it tells of a singular matrix or an integer's overflow, so those flags are kept.
static int raised;

int __wrap_feraiseexcept(int flags) {
  raised |= flags;
  return 0;
}

int __wrap_feclearexcept(int flags) {
  raised &= ~flags;
  return 0;
}

int __wrap_fetestexcept(int flags) { return raised & flags; }

// The host has no C++ exceptions, so a throw ends the call. Only numpy.fft throws, when it cannot allocate.
void *__cxa_allocate_exception(size_t size) { boot_panic("NumPy ran out of memory"); }
void __cxa_throw(void *exception, void *type, void *destructor) { __builtin_trap(); }
