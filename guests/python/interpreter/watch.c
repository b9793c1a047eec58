// The module _wasmudf_watch tells a build what an import has learnt of the world, which a snapshot must
// not keep. The linker sends libc's system calls through here, so no way to the clock or a file is missed.
#include <wasi/api.h>

#include "boot.h"

enum { SIDE_FILES = 3 };  // The descriptor of the preopened folder "/".

static int seen, open_files;

void watch_note(int what) { seen |= what; }

static void note_folder(__wasi_fd_t folder) {
  if (folder == SIDE_FILES) watch_note(WATCH_SIDE_FILE);
}

#define WRAP(name, ...) \
  __typeof__(__wasi_##name) __real___wasi_##name; \
  __wasi_errno_t __wrap___wasi_##name(__VA_ARGS__)

WRAP(clock_time_get, __wasi_clockid_t clock, __wasi_timestamp_t precision, __wasi_timestamp_t *now) {
  watch_note(WATCH_INSTANCE);
  return __real___wasi_clock_time_get(clock, precision, now);
}

WRAP(random_get, uint8_t *buffer, __wasi_size_t size) {
  watch_note(WATCH_INSTANCE);
  return __real___wasi_random_get(buffer, size);
}

WRAP(path_filestat_get, __wasi_fd_t folder, __wasi_lookupflags_t flags, const char *path, __wasi_filestat_t *status) {
  note_folder(folder);
  return __real___wasi_path_filestat_get(folder, flags, path, status);
}

WRAP(path_readlink, __wasi_fd_t folder, const char *path, uint8_t *buffer, __wasi_size_t size, __wasi_size_t *used) {
  note_folder(folder);
  return __real___wasi_path_readlink(folder, path, buffer, size, used);
}

WRAP(path_open, __wasi_fd_t folder, __wasi_lookupflags_t flags, const char *path, __wasi_oflags_t how,
     __wasi_rights_t rights, __wasi_rights_t inherited, __wasi_fdflags_t mode, __wasi_fd_t *opened) {
  note_folder(folder);
  __wasi_errno_t error = __real___wasi_path_open(folder, flags, path, how, rights, inherited, mode, opened);
  open_files += !error;
  return error;
}

WRAP(fd_close, __wasi_fd_t descriptor) {
  __wasi_errno_t error = __real___wasi_fd_close(descriptor);
  open_files -= !error;
  return error;
}

static PyObject *take(PyObject *module, PyObject *unused) {
  PyObject *result = PyLong_FromLong(seen);
  seen = 0;
  return result;
}

static PyObject *count_open_files(PyObject *module, PyObject *unused) { return PyLong_FromLong(open_files); }

// The build looks for an address and a length here, at the far end of the stack.
static volatile uintptr_t reply_at = 8;

static PyObject *reply(PyObject *module, PyObject *bytes) {
  static PyObject *kept;  // Owns the text until the next reply.
  char *text;
  Py_ssize_t length;
  if (PyBytes_AsStringAndSize(bytes, &text, &length)) return NULL;
  Py_XSETREF(kept, Py_NewRef(bytes));
  memcpy((void *)reply_at, (uint32_t[]){(uintptr_t)text, length}, 2 * sizeof(uint32_t));
  Py_RETURN_NONE;
}

static PyObject *fail(PyObject *module, PyObject *text) {
  boot_fail(text);
  return NULL;
}

PyMODINIT_FUNC PyInit__wasmudf_watch(void) {
  static PyMethodDef functions[] = {
      {"take", take, METH_NOARGS, "Gives what has been read since the last call: INSTANCE, SIDE_FILE and ZONE."},
      {"open_files", count_open_files, METH_NOARGS, "Counts the files and folders that are open."},
      {"reply", reply, METH_O, "Leaves bytes where the build finds them."},
      {"fail", fail, METH_O, "Fails the guest's call with a message."},
      {0},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_wasmudf_watch", .m_size = -1, .m_methods = functions};
  PyObject *module = PyModule_Create(&definition);
  if (module && (PyModule_AddIntConstant(module, "INSTANCE", WATCH_INSTANCE) ||
                 PyModule_AddIntConstant(module, "SIDE_FILE", WATCH_SIDE_FILE) ||
                 PyModule_AddIntConstant(module, "ZONE", WATCH_ZONE))) {
    Py_CLEAR(module);
  }
  return module;
}
