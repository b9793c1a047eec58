// What boot.c offers to the rest of our C code.
#pragma once

#include <Python.h>
#include <stdint.h>

// Calls a function of wasmudf.guest._boot without arguments, and gives a new reference to its result.
// An exception fails the guest's call.
PyObject *boot_call(const char *function);

// Fails the guest's call with the traceback of the exception that is set.
_Noreturn void boot_fail_with_exception(void);

// Fails the guest's call with a str. It returns, with an exception set, only if it cannot encode that.
void boot_fail(PyObject *text);

// Fails the guest's call as a panic.
_Noreturn void boot_panic(const char *text);

// What differs from one instance to the next: its clock and randomness, its side files, and the local zone.
enum { WATCH_INSTANCE = 1, WATCH_SIDE_FILE = 2, WATCH_ZONE = 4 };

// Records that one of those was read.
void watch_note(int what);
