# Compiles our C code, and links the two interpreters.
objects="$PWD"
cd "$recipe/../.."

shopt -s nullglob
printf '%s\n' python/{interpreter,interpreter/numpy,native}/*.c >"$objects/files"
mkdir -p "$objects"/python/{interpreter/numpy,native}
# A file that wants CPython's internal headers defines Py_BUILD_CORE_MODULE first.
xargs -a "$objects/files" -P "$(nproc)" -I{} wasi-clang -O2 -DNDEBUG -fno-strict-overflow -Wall -Werror \
  -Ipython/interpreter -isystem "$configured/include" -isystem "$configured/include/internal" -c {} -o "$objects/{}.o"
cd "$objects"

# With the stack first, its overflow traps instead of writing over data.
link() {
  wasi-clang -mexec-model=reactor -nostartfiles -o "$out/$1" python/{interpreter,native}/*.o "${@:2}" "$cpython"/*.a \
    -ldl -lwasi-emulated-{signal,getpid,process-clocks} -Wl,--wrap={fstat,localtime_r,mktime,strftime} \
    -Wl,--wrap=__wasi_{clock_time_get,random_get,path_filestat_get,path_readlink,path_open,fd_close} \
    -Wl,--stack-first,-z,stack-size=4194304,--strip-debug,--fatal-warnings
  chmod a-x "$out/$1"
}
link python.wasm &
# As a whole archive, so that two of its modules cannot define one name unnoticed.
link python-numpy.wasm python/interpreter/numpy/*.o -Wl,--whole-archive "$numpy/libnumpy.a" -Wl,--no-whole-archive \
  -lc++ -lc++abi -lc-printscan-long-double -Wl,--wrap=fe{clear,raise,test}except
wait $!

cp -rl "$library"/* "$out"
