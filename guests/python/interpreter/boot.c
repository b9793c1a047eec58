// Starts Python in a new memory, or resumes it in one that the host has restored from a snapshot.
#include "boot.h"

#include <stdbool.h>
#include <sys/stat.h>

// Recursion through C uses the engine's stack, whose end is a trap. CPython's own limit lies beyond
// that end on wazero, so this lower one is what makes it a RecursionError.
enum { C_RECURSION_LIMIT = 800 };

enum { FAIL_ERROR = 1, FAIL_PANIC = 2, NO_PLACE = -1 };

__attribute__((import_module("wasmudf_v1"), import_name("fail")))
_Noreturn void boot_host_fail(int32_t kind, int64_t place, const char *text, int32_t length);

void __wasm_call_ctors(void);
PyMODINIT_FUNC PyInit__wasmudf(void);
PyMODINIT_FUNC PyInit__wasmudf_watch(void);
PyMODINIT_FUNC PyInit__wasmudf_zone(void);

// Null in the interpreter without NumPy.
__attribute__((weak)) extern struct _inittab numpy_modules[];

void boot_panic(const char *text) { boot_host_fail(FAIL_PANIC, NO_PLACE, text, strlen(text)); }

// The host drops the instance after a failure, so nothing here is released.
void boot_fail(PyObject *text) {
  PyObject *trimmed = PyObject_CallMethod(text, "rstrip", NULL);
  PyObject *bytes = trimmed ? PyUnicode_AsEncodedString(trimmed, "utf-8", "backslashreplace") : NULL;
  if (bytes) boot_host_fail(FAIL_ERROR, NO_PLACE, PyBytes_AS_STRING(bytes), PyBytes_GET_SIZE(bytes));
}

void boot_fail_with_exception(void) {
  PyObject *exception = PyErr_GetRaisedException();
  PyObject *traceback = PyImport_ImportModule("traceback");
  PyObject *lines = traceback ? PyObject_CallMethod(traceback, "format_exception", "(O)", exception) : NULL;
  PyObject *text = lines ? PyUnicode_Join(Py_GetConstant(Py_CONSTANT_EMPTY_STR), lines) : NULL;
  if (text) boot_fail(text);
  boot_panic(Py_TYPE(exception)->tp_name);
}

PyObject *boot_call(const char *function) {
  PyObject *module = PyImport_ImportModule("wasmudf.guest._boot");
  PyObject *result = module ? PyObject_CallMethod(module, function, NULL) : NULL;
  if (!result) boot_fail_with_exception();
  Py_DECREF(module);
  return result;
}

int __real_fstat(int descriptor, struct stat *status);

// The host has no status for standard output and error, and Python would take them for closed.
int __wrap_fstat(int descriptor, struct stat *status) {
  if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) return __real_fstat(descriptor, status);
  *status = (struct stat){.st_mode = S_IFCHR};
  return 0;
}

static void check(PyStatus status) {
  if (PyStatus_Exception(status)) boot_panic(status.err_msg ? status.err_msg : "Python exited as it started");
}

static void start_python(void) {
  PyPreConfig preconfig;
  PyPreConfig_InitIsolatedConfig(&preconfig);
  preconfig.utf8_mode = 1;
  check(Py_PreInitialize(&preconfig));

  static struct _inittab modules[] = {
      {"_wasmudf", PyInit__wasmudf}, {"_wasmudf_watch", PyInit__wasmudf_watch}, {"_wasmudf_zone", PyInit__wasmudf_zone}, {0}};
  if (PyImport_ExtendInittab(modules) || (numpy_modules && PyImport_ExtendInittab(numpy_modules))) {
    check(PyStatus_NoMemory());
  }

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = 0;
  config.write_bytecode = 0;
  config.buffered_stdio = 0;  // Python never exits here, so nothing would flush a buffer.
  config.use_hash_seed = 1;   // Every instance must order a set of strings alike.
  config.hash_seed = 0;
  check(PyConfig_SetString(&config, &config.home, L"/wasmudf"));

  PyWideStringList *path = &config.module_search_paths;
  config.module_search_paths_set = 1;
  check(PyWideStringList_Append(path, L"/wasmudf/stdlib.zip"));
  if (numpy_modules) check(PyWideStringList_Append(path, L"/wasmudf/numpy.zip"));
  check(PyWideStringList_Append(path, L"/wasmudf/sdk"));
  check(PyWideStringList_Append(path, L"/wasmudf/src"));
  check(PyWideStringList_Append(path, L"/wasmudf/site"));

  check(Py_InitializeFromConfig(&config));
  PyConfig_Clear(&config);
  PyThreadState_Get()->c_recursion_remaining = C_RECURSION_LIMIT;
}

// libc's own _initialize traps when it runs twice on one memory.
__attribute__((export_name("_initialize"))) void _initialize(void) {
  static bool started;
  if (!started) {
    started = true;
    __wasm_call_ctors();
    start_python();
  }
  Py_DECREF(boot_call("start"));
}
