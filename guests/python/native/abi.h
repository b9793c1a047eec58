// The structs and imports of docs/reference/abi.md.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *at;
  uint32_t length;
} Bytes;

typedef struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct ArrowSchema **children, *dictionary;
  void *release, *private_data;
} ArrowSchema;

typedef struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  struct ArrowArray **children, *dictionary;
  void *release, *private_data;
} ArrowArray;

typedef struct {
  uint32_t size, function, flags, batch_rows, batch_bytes, time_mode;
  uint64_t memory_limit;
  const ArrowSchema *input, *right, *initial, *key;
  const ArrowArray *constants;
  int64_t processing_time, watermark;
  Bytes local_zone, session_zone;
} BindRequest;

typedef struct {
  uint32_t size;
  void *handle;
  const ArrowSchema *result;
} BindReply;

typedef struct {
  uint32_t size, flags;
  const ArrowArray *rows;
  uint32_t group_count;
  uint64_t first_group;
  const uint32_t *group_starts, *group_ends;
  int64_t first_row;
  const ArrowArray *keys;
} Batch;

typedef struct {
  uint32_t row;
  Bytes text;
} RowError;

typedef struct {
  uint32_t size;
  const ArrowArray *rows;
  const void *parents;
  uint32_t error_count;
  const RowError *errors;
} Emit;

enum { STREAM_INPUT = 0, BATCH_STREAMS = 4, STREAM_REQUEST = 4 };
enum { REQUEST_FAIL_FAST = 1, BATCH_UNFINISHED = 1, ARROW_NULLABLE = 2 };
enum { FAIL_ERROR = 1, FAIL_PANIC = 2, NO_PLACE = -1 };

#define HOST(name) __attribute__((import_module("wasmudf_v1"), import_name(name)))

HOST("next") uint32_t host_next(int stream, uint64_t group);
HOST("read") void host_read(int stream, void *at);
HOST("emit") int host_emit(const Emit *emit);
HOST("fail") _Noreturn void host_fail(int kind, int64_t place, const char *text, uint32_t length);
HOST("log") void host_log(int level, const char *text, uint32_t length);

HOST("state_get")
int host_state_get(uint64_t group, int variable, const void *key, uint32_t key_length, void *into, uint32_t room);
HOST("state_put")
void host_state_put(uint64_t group, int variable, const void *key, uint32_t key_length, const void *value,
                    uint32_t length);
HOST("state_delete") void host_state_delete(uint64_t group, int variable, const void *key, uint32_t key_length);
HOST("state_scan")
int host_state_scan(uint64_t group, int variable, const void *after, uint32_t after_length, void *into, uint32_t room);

HOST("timer_set") void host_timer_set(uint64_t group, int64_t time);
HOST("timer_delete") void host_timer_delete(uint64_t group, int64_t time);
HOST("timer_list") uint32_t host_timer_list(uint64_t group, void *into, uint32_t room);

static inline bool bit_at(const void *bits, uint32_t index) {
  return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

// For an array from the host, whose offset is 0. The null type has no buffers.
static inline bool arrow_is_null(const ArrowArray *array, uint32_t row) {
  return array->null_count && (!array->n_buffers || !bit_at(array->buffers[0], row));
}
