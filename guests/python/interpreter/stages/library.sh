# Packs the Python code of the standard library and of NumPy, and gathers the licences.
cp -r "$sources/python/Lib" stdlib
cp -r "$sources/wheels/tzdata" stdlib
# What needs a screen, an installer or a C module that is absent, so that importing it fails at once.
rm -r stdlib/{__phello__,antigravity.py,ctypes,curses,dbm,ensurepip,idlelib,pydoc_data,site-packages,sqlite3,tkinter,turtle*,venv}
find stdlib \( -name __pycache__ -o -name '*.rst' \) -prune -exec rm -r {} +

# zoneinfo and pydoc read sysconfig's data. The file that CPython generates is full of this machine's paths.
cat >stdlib/_sysconfigdata__wasi_wasm32-wasi.py <<END
build_time_vars = {
    "ABIFLAGS": "", "EXT_SUFFIX": ".cpython-313-wasm32-wasi.so", "MULTIARCH": "wasm32-wasi", "Py_DEBUG": 0,
    "Py_GIL_DISABLED": 0, "SIZEOF_VOID_P": 4, "SOABI": "cpython-313-wasm32-wasi", "TZPATH": "", "VERSION": "3.13",
}
END
"$python" "$recipe/pack.py" stdlib "$out/stdlib.zip" &

cp -r "$numpy/python" packages
rm -r packages/numpy/{_build_utils,_pyinstaller,conftest.py,distutils,f2py,_core/{code_generators,src},linalg/lapack_lite,random/_examples}
find packages -name tests -prune -exec rm -r {} +
"$python" "$recipe/pack.py" packages "$out/numpy.zip"
wait $!

licences="$out/licences"
cp -r "$sources/licences" "$licences"
cp "$sources/python/LICENSE" "$licences/cpython.txt"
sed '/\*\//q' "$sources/python/Modules/_hacl/Hacl_Hash_SHA2.c" >"$licences/hacl.txt"
cp "$sources/zlib/LICENSE" "$licences/zlib.txt"

# gather NAME PATHS... joins the licence files under the paths, each below its name.
gather() {
  find "${@:2}" -type f \( -iname '*LICENSE*' -o -name 'COPYING*' \) | sort | xargs -r tail -v -n +1 >"$licences/$1.txt"
  [ -s "$licences/$1.txt" ]
}
(cd "$sources/numpy" && gather numpy LICENSE* numpy)
(cd "$sources/wheels" && gather tzdata tzdata-*.dist-info && gather cython [Cc]ython-*.dist-info)
