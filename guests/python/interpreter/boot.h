// What boot.c offers to the rest of our C code.
#pragma once

#include <Python.h>
#include <stdint.h>

// Calls a function of wasmudf.guest._boot without arguments, and gives a new reference to its result.
// An exception fails the guest's call.
PyObject *boot_call(const char *function);

// Fails the guest's call with the traceback of the exception that is set.
_Noreturn void boot_fail_with_exception(void);

// Fails the guest's call as a panic.
_Noreturn void boot_panic(const char *text);
