// The shim enters and leaves a guest in one cgo call each, through wasmtime's unchecked C API.
// That API trusts the caller about types. The rewrite has checked each entry's, and the linker
// checks each import's.
//
// A function that returns char * returns NULL, or an error message for the caller to free.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHIM_ENTRIES = 5, SHIM_PARAMS = 9, SHIM_FRAMES = 20 };

// The import that the rewrite calls before each memory.grow.
enum { SHIM_GROW = 1 };

// The exported globals.
enum { SHIM_COUNTDOWN, SHIM_STACK_POINTER, SHIM_GLOBALS };

// Results of shim_call.
enum { SHIM_OK, SHIM_TRAP, SHIM_ERROR, SHIM_SMALL_STACK };

typedef struct shim_engine shim_engine;
typedef struct shim_module shim_module;

// The part of an instance that Go reads and writes.
typedef struct {
  // The memory, as of the last time that the guest left off.
  uint8_t *memory;
  size_t memory_size;
  // The arguments of an import, and then its result.
  uint64_t stack[SHIM_PARAMS];
  // After SHIM_OK.
  uint32_t result;
  // After SHIM_TRAP.
  uint8_t trap_code;
  // After SHIM_TRAP or SHIM_ERROR.
  uint32_t frame_count;
  uint32_t frames[SHIM_FRAMES];
  // After SHIM_ERROR, for Go to free.
  char *error;
} shim_instance;

// These are in memory.c. A small memory reserves the limit last set on the thread that makes it.
struct wasm_config;
bool shim_addresses_are_short(void);
void shim_use_small_memories(struct wasm_config *config);
void shim_set_memory_limit(size_t limit);

shim_engine *shim_engine_new(bool small_memories, bool signals);
// params and results have a letter per value, as in wasm.Signature.
char *shim_engine_define(shim_engine *engine, const char *module, const char *name,
                         const char *params, const char *results, uint16_t id);
void shim_engine_delete(shim_engine *engine);

char *shim_module_compile(shim_engine *engine, const uint8_t *wasm, size_t size, shim_module **out);
char *shim_module_load(shim_engine *engine, const char *path, shim_module **out);
char *shim_module_copy(shim_engine *engine, const uint8_t *code, size_t size, shim_module **out);
// The caller passes *data to shim_bytes_delete.
char *shim_module_serialize(shim_module *module, uint8_t **data, size_t *size);
void shim_bytes_delete(uint8_t *data, size_t size);
void shim_module_delete(shim_module *module);

// names holds the names of the entries, the memory and the globals, each ended by a zero.
char *shim_instantiate(shim_module *module, uintptr_t handle, int64_t max_memory, const char *names,
                       shim_instance **out);
int shim_call(shim_instance *instance, int entry, uint32_t a, uint32_t b);
char *shim_grow(shim_instance *instance, uint32_t pages);
int32_t shim_global(shim_instance *instance, int global);
void shim_instance_delete(shim_instance *instance);
