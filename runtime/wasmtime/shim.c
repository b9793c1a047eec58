//go:build cgo

#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <pthread.h>
#include <sys/resource.h>
#endif

#include "_cgo_export.h" // includes shim.h
#include "capi.h"

struct shim_engine {
  wasm_engine_t *engine;
  wasmtime_linker_t *linker;
  size_t guest_stack;
};

struct shim_module {
  shim_engine *engine;
  wasmtime_module_t *module;
  wasmtime_instance_pre_t *linked;
};

enum { EXPORT_MEMORY = SHIM_ENTRIES, EXPORT_GLOBALS, EXPORTS = EXPORT_GLOBALS + SHIM_GLOBALS };

typedef struct {
  shim_instance shared; // first, so that a pointer to it is a pointer to the whole
  uintptr_t handle;
  bool may_have_grown;
  size_t guest_stack;
  wasmtime_store_t *store;
  wasmtime_context_t *context;
  wasmtime_extern_t exports[EXPORTS];
} instance;

// A guest runs on the calling thread's stack, and wasmtime assumes that its allowance is there.
enum {
  MAX_GUEST_STACK = 2 << 20, // wasmtime aborts on a larger setting
  HOST_STACK = 32 << 10,     // for an import that is called from the deepest frame
};

// thread_stack is the least stack that one of the Go runtime's threads has.
static size_t thread_stack(void) {
#ifdef _WIN32
  return 1 << 20;
#else
  size_t size = SIZE_MAX;
#ifndef __APPLE__ // where Go gives each thread the main thread's size
  pthread_attr_t attr;
  if (pthread_attr_init(&attr) == 0) {
    pthread_attr_getstacksize(&attr, &size);
    pthread_attr_destroy(&attr);
  }
#endif
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size) size = limit.rlim_cur;
  return size;
#endif
}

// stack_end is the lowest address of this thread's stack, or 1 if that is unknown.
static uintptr_t stack_end(void) {
  static _Thread_local uintptr_t end;
  if (end != 0) return end;
  end = 1;
#if defined(__APPLE__)
  end = (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - pthread_get_stacksize_np(pthread_self());
#elif defined(__GLIBC__)
  pthread_attr_t attr;
  if (pthread_getattr_np(pthread_self(), &attr) == 0) {
    void *address;
    size_t size;
    if (pthread_attr_getstack(&attr, &address, &size) == 0) end = (uintptr_t)address;
    pthread_attr_destroy(&attr);
  }
#endif
  return end;
}

// allocate aborts when the process is out of memory, as Go and wasmtime do.
static void *allocate(size_t size) {
  void *p = calloc(1, size);
  if (p == NULL) abort();
  return p;
}

static char *copy_text(const char *text, size_t size) { return memcpy(allocate(size + 1), text, size); }

// failure deletes whichever of error and trap is set, and returns its message.
static char *failure(wasmtime_error_t *error, wasm_trap_t *trap) {
  wasm_byte_vec_t message;
  if (error != NULL) {
    wasmtime_error_message(error, &message);
    wasmtime_error_delete(error);
  } else if (trap != NULL) {
    wasm_trap_message(trap, &message);
    wasm_trap_delete(trap);
  } else {
    return NULL;
  }
  char *text = copy_text(message.data, message.size);
  wasm_byte_vec_delete(&message);
  return text;
}

static void look_at_memory(instance *in, wasmtime_context_t *context) {
  size_t size = wasmtime_memory_data_size(context, &in->exports[EXPORT_MEMORY].of);
  if (size != in->shared.memory_size) { // it can move only when it grows
    in->shared.memory_size = size;
    in->shared.memory = wasmtime_memory_data(context, &in->exports[EXPORT_MEMORY].of);
  }
}

// call_host serves every import. env is the import's number.
static wasm_trap_t *call_host(void *env, wasmtime_caller_t *caller, wasmtime_val_raw_t *values, size_t count) {
  wasmtime_context_t *context = wasmtime_caller_context(caller);
  instance *in = wasmtime_context_get_data(context);
  for (size_t i = 0; i < count && i < SHIM_PARAMS; i++) in->shared.stack[i] = values[i].i64;
  if (in->may_have_grown) look_at_memory(in, context);
  in->may_have_grown = (uintptr_t)env == SHIM_GROW;
  if (!wasmudfImport(in->handle, (uintptr_t)env)) return wasmtime_trap_new("stopped", 7);
  if (count > 0) values[0].i64 = (uint32_t)in->shared.stack[0];
  return NULL;
}

shim_engine *shim_engine_new(bool small_memories, bool signals) {
  shim_engine *e = allocate(sizeof *e);
  e->guest_stack = thread_stack() / 2;
  if (e->guest_stack > MAX_GUEST_STACK) e->guest_stack = MAX_GUEST_STACK;

  wasm_config_t *config = wasm_config_new();
  wasmtime_config_max_wasm_stack_set(config, e->guest_stack);
  wasmtime_config_wasm_branch_hinting_set(config, true);
#ifndef _WIN32 // which requires it
  wasmtime_config_native_unwind_info_set(config, false);
#endif
  wasmtime_config_signals_based_traps_set(config, signals);
  if (small_memories) shim_use_small_memories(config);
  // The parser refuses all of these already.
  wasmtime_config_wasm_exceptions_set(config, false);
  wasmtime_config_wasm_function_references_set(config, false);
  wasmtime_config_wasm_gc_set(config, false);
  wasmtime_config_wasm_memory64_set(config, false);
  wasmtime_config_wasm_multi_memory_set(config, false);
  wasmtime_config_wasm_relaxed_simd_set(config, false);
  wasmtime_config_wasm_tail_call_set(config, false);
  wasmtime_config_wasm_threads_set(config, false);
  e->engine = wasm_engine_new_with_config(config);
  e->linker = wasmtime_linker_new(e->engine);
  return e;
}

static wasm_valtype_vec_t value_types(const char *letters) {
  wasm_valtype_t *types[SHIM_PARAMS];
  size_t n = 0;
  for (; n < SHIM_PARAMS && letters[n] != 0; n++) types[n] = wasm_valtype_new(letters[n] == 'I' ? WASM_I64 : WASM_I32);
  wasm_valtype_vec_t vec;
  wasm_valtype_vec_new(&vec, n, types);
  return vec;
}

char *shim_engine_define(shim_engine *e, const char *module, const char *name, const char *params,
                         const char *results, uint16_t id) {
  wasm_valtype_vec_t in = value_types(params), out = value_types(results);
  wasm_functype_t *type = wasm_functype_new(&in, &out);
  wasmtime_error_t *error = wasmtime_linker_define_func_unchecked(
      e->linker, module, strlen(module), name, strlen(name), type, call_host, (void *)(uintptr_t)id, NULL);
  wasm_functype_delete(type);
  return failure(error, NULL);
}

void shim_engine_delete(shim_engine *e) {
  wasmtime_linker_delete(e->linker);
  wasm_engine_delete(e->engine);
  free(e);
}

static char *link_module(shim_engine *e, wasmtime_module_t *module, shim_module **out) {
  wasmtime_instance_pre_t *linked;
  wasmtime_error_t *error = wasmtime_linker_instantiate_pre(e->linker, module, &linked);
  if (error != NULL) {
    wasmtime_module_delete(module);
    return failure(error, NULL);
  }
  *out = allocate(sizeof **out);
  **out = (shim_module){e, module, linked};
  return NULL;
}

char *shim_module_compile(shim_engine *e, const uint8_t *wasm, size_t size, shim_module **out) {
  wasmtime_module_t *module;
  wasmtime_error_t *error = wasmtime_module_new(e->engine, wasm, size, &module);
  return error != NULL ? failure(error, NULL) : link_module(e, module, out);
}

char *shim_module_load(shim_engine *e, const char *path, shim_module **out) {
  wasmtime_module_t *module;
  wasmtime_error_t *error = wasmtime_module_deserialize_file(e->engine, path, &module);
  return error != NULL ? failure(error, NULL) : link_module(e, module, out);
}

char *shim_module_copy(shim_engine *e, const uint8_t *code, size_t size, shim_module **out) {
  wasmtime_module_t *module;
  wasmtime_error_t *error = wasmtime_module_deserialize(e->engine, code, size, &module);
  return error != NULL ? failure(error, NULL) : link_module(e, module, out);
}

char *shim_module_serialize(shim_module *m, uint8_t **data, size_t *size) {
  wasm_byte_vec_t bytes = {0};
  wasmtime_error_t *error = wasmtime_module_serialize(m->module, &bytes);
  *data = (uint8_t *)bytes.data;
  *size = bytes.size;
  return failure(error, NULL);
}

void shim_bytes_delete(uint8_t *data, size_t size) {
  wasm_byte_vec_t bytes = {size, (char *)data};
  wasm_byte_vec_delete(&bytes);
}

void shim_module_delete(shim_module *m) {
  wasmtime_instance_pre_delete(m->linked);
  wasmtime_module_delete(m->module);
  free(m);
}

char *shim_instantiate(shim_module *m, uintptr_t handle, int64_t max_memory, const char *names, shim_instance **out) {
  instance *in = allocate(sizeof *in);
  in->handle = handle;
  in->guest_stack = m->engine->guest_stack;
  in->store = wasmtime_store_new(m->engine->engine, in, NULL);
  in->context = wasmtime_store_context(in->store);
  shim_set_memory_limit(max_memory);
  wasmtime_store_limiter(in->store, max_memory, -1, -1, -1, -1);

  wasmtime_instance_t guest;
  wasm_trap_t *trap = NULL;
  wasmtime_error_t *error = wasmtime_instance_pre_instantiate(m->linked, in->context, &guest, &trap);
  char *message = failure(error, trap);
  for (int i = 0; i < EXPORTS && message == NULL; i++, names += strlen(names) + 1) {
    if (!wasmtime_instance_export_get(in->context, &guest, names, strlen(names), &in->exports[i])) {
      static const char missing[] = "the module was not rewritten";
      message = copy_text(missing, strlen(missing));
    }
  }
  if (message != NULL) {
    shim_instance_delete(&in->shared);
    return message;
  }
  look_at_memory(in, in->context);
  *out = &in->shared;
  return NULL;
}

int shim_call(shim_instance *shared, int entry, uint32_t a, uint32_t b) {
  instance *in = (instance *)shared;
  wasmtime_val_raw_t values[2] = {{.i64 = a}, {.i64 = b}};
  // A thread that C code started may have less stack than Go's own.
  if ((uintptr_t)values - stack_end() < in->guest_stack + HOST_STACK) return SHIM_SMALL_STACK;

  wasm_trap_t *trap = NULL;
  wasmtime_error_t *error = wasmtime_func_call_unchecked(in->context, &in->exports[entry].of, values, 2, &trap);
  look_at_memory(in, in->context);
  if (error == NULL && trap == NULL) {
    shared->result = values[0].i32;
    return SHIM_OK;
  }
  wasm_frame_vec_t frames;
  if (error != NULL) wasmtime_error_wasm_trace(error, &frames);
  else wasm_trap_trace(trap, &frames);
  shared->frame_count = frames.size < SHIM_FRAMES ? frames.size : SHIM_FRAMES;
  for (uint32_t i = 0; i < shared->frame_count; i++) shared->frames[i] = wasm_frame_func_index(frames.data[i]);
  wasm_frame_vec_delete(&frames);
  if (error != NULL || !wasmtime_trap_code(trap, &shared->trap_code)) {
    shared->error = failure(error, trap);
    return SHIM_ERROR;
  }
  wasm_trap_delete(trap);
  return SHIM_TRAP;
}

char *shim_grow(shim_instance *shared, uint32_t pages) {
  instance *in = (instance *)shared;
  uint64_t before;
  wasmtime_error_t *error = wasmtime_memory_grow(in->context, &in->exports[EXPORT_MEMORY].of, pages, &before);
  look_at_memory(in, in->context);
  return failure(error, NULL);
}

int32_t shim_global(shim_instance *shared, int global) {
  instance *in = (instance *)shared;
  wasmtime_val_t value;
  wasmtime_global_get(in->context, &in->exports[EXPORT_GLOBALS + global].of, &value);
  return value.of.i32;
}

void shim_instance_delete(shim_instance *shared) {
  instance *in = (instance *)shared;
  wasmtime_store_delete(in->store);
  free(in);
}
