# Compiles NumPy's extension modules into one archive. numpy/modules.c registers them.
cp -a "$sources/numpy/." .

# edit FILE SCRIPT fails if it changes nothing, so that a new NumPy cannot drop an edit unseen.
edit() {
  sed -E -i.before "$2" "numpy/$1"
  ! cmp -s "numpy/$1" "numpy/$1.before" || { echo "This edit no longer applies to numpy/$1: $2" && false; }
}

edit _core/include/numpy/npy_cpu.h 's/__EMSCRIPTEN__/__wasm__/'

# NumPy's default integer is as wide as a pointer, so sums and products would wrap at 32 bits where
# they do not on users' machines. These make it 64 bits wide.
arrays=_core/src/multiarray
for file in abstractdtypes descriptor ctors convert_datatype; do
  edit $arrays/$file.c 's/FromType\(NPY_INTP\)/FromType(NPY_INT64)/'
done
edit $arrays/abstractdtypes.c 's/PyArray_IntpDType/PyArray_Int64DType/'
edit $arrays/multiarraymodule.c 's/NPY_DEFAULT_INT/NPY_INT64/'
edit _core/src/umath/ufunc_object.c 's/(typenum = NPY_U?INT)P;/\164;/'
edit _core/src/umath/ufunc_object.c 's/(ITEMSIZE\(arr\) < sizeof\(npy_int)p/\164/'
edit _core/src/umath/ufunc_object.c 's/( descr = PyArray_DescrFromType\(NPY_INT)P/\164/'
edit _core/src/umath/ufunc_object.c 's/(\(out_op\[i\]\) != )NPY_LONG\b/\1NPY_INT64/'
edit _core/_type_aliases.py 's/# Default integer:/"intp": "int64", "uintp": "uint64", "long": "int64", "ulong": "uint64",/'

# So would arithmetic on indices and counts. They are widened as they leave C, and narrowed as they enter it.
cp "$recipe/numpy/indices.h" numpy/$arrays
for file in compiled_base ctors methods multiarraymodule; do
  edit $arrays/$file.c 's/^#include "ctors.h"/&\n#include "indices.h"/'
done
edit $arrays/ctors.c 's/!PyArray_CanCastArrayTo\(arr, newtype, casting\)/& \&\& !narrows_to_indices(arr, newtype)/'
for function in ArgSort ArgPartition SearchSorted Nonzero; do
  edit $arrays/methods.c "s/PyArray_$function\(self[^)]*\)/widened(&)/"
done
edit $arrays/methods.c 's/ret = _PyArray_ArgM(ax|in)WithKeepdims.*/& if (!out) ret = widened(ret);/'
edit $arrays/calculation.c 's/NPY_ARRAY_WRITEBACKIFCOPY/& | (PyArray_TYPE(out) == NPY_INT64 ? NPY_ARRAY_FORCECAST : 0)/'
edit $arrays/multiarraymodule.c 's/PyArray_Nonzero\(arr\)/widened(&)/'
edit $arrays/multiarraymodule.c 's/PyArray_LexSort\(obj, axis\)/widened(&)/'
for result in '\(PyObject \*\)ans' 'PyArray_Return\(ret\)' ret_tuple; do # bincount, ravel_multi_index, unravel_index
  edit $arrays/compiled_base.c "s/return ($result);/return widened(\1);/"
done

# The lengths of strings, and places in them.
edit $arrays/dtypemeta.c 's/NPY_DEFAULT_INT/NPY_INT64/'
for file in string stringdtype; do
  edit _core/src/umath/${file}_ufuncs.cpp 's/NPY_DEFAULT_INT/NPY_INT64/'
  edit _core/src/umath/${file}_ufuncs.cpp 's/\(npy_intp \*\)out\b/(npy_int64 *)out/'
done
edit _core/src/umath/stringdtype_ufuncs.cpp 's/FromType\(NPY_INTP\)/FromType(NPY_INT64)/'
edit _core/src/umath/stringdtype_ufuncs.cpp 's/PyArray_IntpDType/PyArray_Int64DType/'

# The old generator draws C's longs.
edit _core/include/numpy/random/distributions.h 's/(RAND_INT_TYPE) long/\1 int64_t/'
edit _core/include/numpy/random/distributions.h 's/\bLONG_MAX/INT64_MAX/'
edit random/src/distributions/distributions.c 's/\bULONG_MAX/UINT64_MAX/'
edit random/src/legacy/legacy-distributions.c 's/\blong\b/int64_t/g'
edit random/_common.pyx 's/long LONG_MAX/long &/; s/\bLONG_MAX/LLONG_MAX/'
for file in _common mtrand; do
  edit random/$file.pyx "s/'l'/'int64'/g"
done
edit random/mtrand.pyx 's/(cdef |<|, )long(\*?>| \*| ni?\b)/\1int64_t\2/g'
edit random/mtrand.pyx 's/(cdef |_in = \(<)np\.npy_intp( _in|\*>)/\1int64_t\2/'
edit random/mtrand.pyx 's/(FROM_OTF\(n, np\.NPY_INT)P/\164/'

# The old generator has its own build of the distributions, whose names would clash in one program.
{
  echo '#ifdef NP_RANDOM_LEGACY'
  grep -ohE '\brandom_\w+\(' numpy/random/src/distributions/distributions.c | sort -u | sed -E 's/(.*)\(/#define \1 mtrand_\1/'
  echo '#endif'
} >renames.h
edit _core/include/numpy/random/distributions.h '1r renames.h'

# CPython's headers come with the compiler's name, ahead of the native Python's that meson adds.
ln -s "$configured/include" python-include
flags="'-I$PWD/python-include', '-ffile-prefix-map=$PWD/=', '-D_WASI_EMULATED_SIGNAL'"
# The flags of floating-point errors, which wasi-libc leaves out and numpy/errors.c keeps.
flags+=", '-DFE_INVALID=1', '-DFE_DIVBYZERO=2', '-DFE_OVERFLOW=4', '-DFE_UNDERFLOW=8'"
mkdir bin
# Cython writes its source's absolute path into its output, which is its last argument.
cat >bin/cython <<'END'
#!/usr/bin/env bash
"$python" -m cython "$@" && if [[ "${!#}" == *.pyx.c ]]; then sed -i "s|${0%bin/cython}||g" "${!#}"; fi
END
printf '#!/bin/sh\nexec "$python" "$@"\n' >bin/python3
chmod +x bin/*
export PATH="$PWD/bin:$PATH" PYTHONPATH="$sources/wheels" PYTHONPYCACHEPREFIX="$PWD/bytecode"
cat >cross.ini <<END
[binaries]
c = ['wasi-clang', $flags]
cpp = ['wasi-clang++', $flags]
ar = 'llvm-ar-19'
[host_machine]
system = 'wasi'
cpu_family = 'wasm32'
cpu = 'wasm32'
endian = 'little'
[properties]
longdouble_format = 'IEEE_QUAD_LE'
needs_exe_wrapper = true
END

# The loops over arrays get -O3 from NumPy itself. The rest is built for size, which every user compiles.
"$python" vendored-meson/meson/meson.py setup build --cross-file cross.ini -Dbuildtype=plain -Db_ndebug=true \
  -Dc_args=-Os -Dcpp_args=-Os -Dblas=none -Dlapack=none -Ddisable-{optimization,threading,highway,intel-sort,svml}=true
cd build
sed -i -E 's/ -(fPIC|pthread)\b//g' build.ninja

mapfile -t modules < <(ninja -t targets all |
  grep -oE '^numpy/(_core/_multiarray_umath|linalg/_umath_linalg|fft/\w+|random/\w+)\.[^/]*\.so:' | tr -d :)
mapfile -t objects < <(ninja -t inputs "${modules[@]}" | grep '\.o$')
ninja "-j$(nproc)" "${objects[@]}"
llvm-ar-19 qc "$out/libnumpy.a" "${objects[@]}"

cd ..
mkdir "$out/python"
find numpy -name '*.py' -print0 | xargs -0 cp --parents -t "$out/python"
# numpy.show_config() would tell this machine's paths.
sed -e "s|$PWD/||g" -e "s|$python|python3.13|g" build/numpy/__config__.py >"$out/python/numpy/__config__.py"
