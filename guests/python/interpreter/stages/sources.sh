# Downloads and checks what pins.sh lists, and makes a cross compiler of the machine's clang.
. "$recipe/pins.sh"

check() {
  local sum
  sum="$(sha256sum <"$2")"
  [ "${sum%% *}" = "$1" ] && return
  echo "$2 has the SHA-256 ${sum%% *}, but $1 is pinned: see guests/python/interpreter/build.sh"
  return 1
}

# unpack NAME SUM TARBALL [OPTIONS...]
unpack() {
  check "$2" "$3"
  mkdir "$out/$1"
  tar -C "$out/$1" --strip-components=1 --no-same-owner -xf "${@:3}"
}

echo "$wheels" >wheels.txt
"$python" -m pip install --quiet --no-deps --no-compile --only-binary :all: --require-hashes --target "$out/wheels" -r wheels.txt &
pip=$!

mirror="${WASMUDF_DEBIAN_MIRROR:-}"
if [ -z "$mirror" ]; then
  codename="$(. /etc/os-release && echo "$VERSION_CODENAME")"
  mirror="$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" | sed -n 1p)"
fi
# A private state leaves the system's alone, and needs no root.
mkdir -p apt/lists/partial
printf '%s %s %s main\n' deb "$mirror" "$suite" deb-src "$mirror" "$suite" >apt/sources.list
apt=(apt-get -qq -o "Dir::Etc::sourcelist=$PWD/apt/sources.list" -o Dir::Etc::sourceparts=-
  -o "Dir::State::lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt" -o Dir::State::status=/dev/null
  -o Acquire::Languages=none -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)")
if ! "${apt[@]}" update --error-on=any; then
  echo "Cannot read Debian $suite at '$mirror'. WASMUDF_DEBIAN_MIRROR names another mirror."
  exit 1
fi
"${apt[@]}" source --download-only python3.13 zlib numpy
"${apt[@]}" download "${!packages[@]}"

unpack numpy "$numpy_sum" numpy_*.orig.tar.xz --exclude=doc/source --exclude='test cases' &
unpacking=$!
unpack zlib "$zlib_sum" zlib_*.orig.tar.gz
unpack python "$python_sum" python3.13_*.orig.tar.xz

tar -xf python3.13_*.debian.tar.xz debian/patches
(cd debian/patches && sed -n "/^$first_patch\$/,/^$last_patch\$/p" series | xargs cat) >patches
check "$patches_sum" patches
patch --directory "$out/python" --strip 1 --batch --no-backup-if-mismatch <patches

mkdir -p "$out"/{bin,licences,sysroot/include,sysroot/lib,clang/lib/wasip1}
cp "$out/python/Doc/license.rst" "$out/licences/cpython-bundled.txt"
rm -r "$out"/python/{Doc,Lib/test}

for package in "${!packages[@]}"; do
  check "${packages[$package]}" "$package"_*.deb
  dpkg -x "$package"_*.deb root
  cp "root/usr/share/doc/$package/copyright" "$out/licences/${package%-19-*}.txt"
done
cp -rL root/usr/include/wasm32-wasip1 "$out/sysroot/include"
cp -rL root/usr/lib/wasm32-wasip1 "$out/sysroot/lib"
cp root/usr/lib/llvm-19/lib/clang/19/lib/wasi/libclang_rt.builtins-wasm32.a "$out/clang/lib/wasip1"
cp -rL "$(clang-19 -print-resource-dir)/include" "$out/clang"

# Without -mbulk-memory, copies go through libc, which uses memory.copy for all but the short ones,
# where that instruction's call into the engine would cost more than the copy.
compiler() {
  cat >"$out/bin/wasi-$1" <<END
#!/bin/sh
here="\${0%/bin/*}"
exec $1-19 --target=wasm32-wasip1 --sysroot="\$here/sysroot" -resource-dir "\$here/clang" \\
  -ffile-prefix-map="\${here%/*}/"= -msimd128 -mnontrapping-fptoint -msign-ext $2 "\$@"
END
  chmod +x "$out/bin/wasi-$1"
}
compiler clang ''
compiler clang++ '-nostdinc++ -isystem "$here/sysroot/include/wasm32-wasip1/c++/v1"'

wait "$unpacking"
wait "$pip"
