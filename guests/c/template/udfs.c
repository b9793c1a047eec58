#include "wasmudf.h"

WUDF_ROW(string, greet, "Says hello to someone.", (string, name)) {
    return wudf_format("hello, %.*s", WUDF_ARG(name));
}
