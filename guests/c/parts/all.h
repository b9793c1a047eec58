// wasmudf.h is the C SDK of wasmudf, for guest ABI 1. Include it from any number of files; there
// is nothing to define or link. docs/c.md is the guide.
//
// The interface comes first. Names that start with wudf__ or WUDF__, and fields that end in _, are
// private and may change.
#ifndef WUDF__H
#define WUDF__H

#include "interface.h"

// ======== Everything below is private. Each part may use those before it. ========

#include "abi.h"
#include "data.h"
#include "libc.h"
#include "heap.h"
#include "memory.h"
#include "format.h"
#include "fail.h"
#include "types.h"
#include "signature.h"
#include "manifest.h"
#include "read.h"
#include "node.h"
#include "emit.h"
#include "failures.h"
#include "write.h"
#include "encoding.h"
#include "state.h"
#include "timers.h"
#include "streams.h"
#include "call.h"
#include "phases.h"
#include "task.h"
#include "binding.h"
#include "declare.h"
#include "steps.h"

#endif
