// A guest whose functions trap some calls down.
#include "wasmudf.h"

#define KEPT __attribute__((noinline)) static

KEPT int64_t inner(int64_t address) { return *(volatile int64_t *)(uintptr_t)address; }

KEPT int64_t outer(int64_t address) { return inner(address) + 1; }

WUDF_ROW(int64, wild, "Reads an address.", (int64, address)) { return outer(address) + 1; }

KEPT int64_t descend(int64_t n, int64_t address) {
    volatile char frame[256];
    frame[n % 256] = 1;
    return (n ? descend(n - 1, address) : inner(address)) + frame[n % 256];
}

WUDF_ROW(int64, deep, "Takes n frames.", (int64, n)) { return descend(n, 0); }

WUDF_ROW(int64, deep_and_wild, "Takes n frames, and reads a bad address.", (int64, n)) { return descend(n, -8); }

WUDF_ROW(int64, divide, "Is inlined into the SDK's loop.", (int64, n)) { return 100 / n; }
