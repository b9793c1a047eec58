#include "wasmudf.h"

WUDF_ROW(int64, peek, "Reads any address.", (int64, address)) { return *(volatile char *)(uintptr_t)address; }
