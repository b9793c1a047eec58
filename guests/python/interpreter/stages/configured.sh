# Configures CPython. It is a stage of its own so that NumPy can start as soon as the headers exist.
cp -a "$sources/python/." .
sysroot="$sources/sysroot"

# Half of configure's probes ask whether libc has a function or a header, which a look-up answers sooner.
probed() { sed -n "s/.*ac_fn_c_check_$1 \"\$LINENO\" \"\([a-z0-9_/.]*\)\".*/\1/p" configure | sort -u; }
llvm-nm-19 --defined-only --extern-only --just-symbol-name --quiet \
  "$sysroot"/lib/wasm32-wasip1/lib{c,dl,wasi-emulated-{signal,getpid,process-clocks}}.a | sort -u >defined
{
  probed func | comm -12 - defined | sed 's/.*/ac_cv_func_&=yes/'
  probed func | comm -23 - defined | sed 's/.*/ac_cv_func_&=no/'
  for header in $(probed header_compile); do
    [ -e "$sysroot/include/wasm32-wasip1/$header" ] || [ -e "$sources/clang/include/$header" ] ||
      echo "ac_cv_header_${header//[\/.]/_}=no"
  done
  cat Tools/wasm/config.site-wasm32-wasi
  # So that times are formatted by strftime, which strftime.c completes.
  echo ac_cv_func_wcsftime=no
  printf 'py_cv_module_%s=n/a\n' _asyncio _interpreters _interpchannels _interpqueues _lsprof
} >site

mkdir zlib
cp "$sources"/zlib/*.[ch] zlib
rm zlib/gz*.c
(cd zlib && wasi-clang -O2 -DHAVE_UNISTD_H -c ./*.c && llvm-ar-19 rc libz.a ./*.o) &

# CPython leaves its allocator for small objects out of WASI builds unless asked.
CONFIG_SITE=./site ./configure --host=wasm32-wasip1 --build="$(./config.guess)" --with-build-python="$python" --prefix=/ \
  --with-pymalloc --without-mimalloc --without-system-libmpdec --without-ensurepip --without-readline \
  --disable-test-modules --disable-ipv6 --with-pkg-config=no --with-tzpath= \
  CC=wasi-clang AR=llvm-ar-19 OPT='-O2 -DNDEBUG' ZLIB_CFLAGS=-Izlib ZLIB_LIBS='-Lzlib -lz' \
  ac_cv_header_zlib_h=yes ac_cv_lib_z_gzread=yes ac_cv_lib_z_inflateCopy=yes
wait $!

cp -a . "$out/tree"
cp -r Include "$out/include"
cp pyconfig.h "$out/include"
