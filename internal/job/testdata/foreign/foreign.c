// A guest that links, and that no host would load.
#include "wasmudf.h"

__attribute__((import_module("gpu"), import_name("launch"))) int launch(int);

__attribute__((noinline)) static int helper(int n) { return launch(n) + 1; }

WUDF_ROW(int32, offload, "Needs a foreign import.", (int32, n)) { return helper(n); }
