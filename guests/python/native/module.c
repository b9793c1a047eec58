// The module _wasmudf, and the exports of the guest ABI.
#include "boot.h"

typedef struct {
  const char *at;
  uint32_t length;
} Bytes;

PyMODINIT_FUNC PyInit__wasmudf(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_wasmudf"};
  return PyModuleDef_Init(&definition);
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

__attribute__((export_name("wasmudf_bind"))) void *wasmudf_bind(void) { boot_panic("this module binds no function"); }

__attribute__((export_name("wasmudf_run"))) int32_t wasmudf_run(int32_t handle, int32_t phase) {
  boot_panic("no function is bound");
}

__attribute__((export_name("wasmudf_close"))) void wasmudf_close(int32_t handle) {}
