# Builds CPython and NumPy for wasm32-wasip1, links them with our C code, and publishes the result as
# the folder $1. `make interpreter` runs it on Debian, in a copy of guests/ that has only the recipe.
#
# Each script in stages/ starts in an empty scratch folder and fills $out. All but the last are cached
# in stages/ beside $1, so an edit to our C code only links again.
#
# To change a pin, edit pins.sh and run `make interpreter`: a download that differs from its pin stops
# the build and shows its sum. Check that sum against its publisher before you take it. To take newer
# fixes to CPython, move last_patch to the end of Debian's series. A new NumPy may need its edits in
# stages/numpy.sh changed, and the build names any that no longer applies.
#
# WASMUDF_DEBIAN_MIRROR names a mirror to use in place of this machine's. Should Debian withdraw a
# pinned file, set it to a snapshot of the archive from before that day.
set -euo pipefail

target="$1"
cache="$(dirname "$target")"
recipe="$(cd "$(dirname "$0")" && pwd)"

if [ -d "$target" ]; then
  touch "$target"
  exit
fi

missing=()
for need in clang-19:clang-19 wasm-ld-19:lld-19 llvm-ar-19:llvm-19 make:make ninja:ninja-build patch:patch xz:xz-utils \
  flock:util-linux; do
  hash "${need%:*}" 2>/dev/null || missing+=("${need#*:}")
done
if ((${#missing[@]})); then
  echo "The interpreter is built on Debian, and needs more tools: sudo apt-get install ${missing[*]}" >&2
  exit 1
fi
# The variable lets pyenv's shim find the version, whichever one is chosen.
if ! python="$(PYENV_VERSION=3.13 python3.13 -c 'import pip, sys; print(sys.executable)' 2>/dev/null)"; then
  echo 'The interpreter needs python3.13, with pip, on PATH. On Debian 13: sudo apt-get install python3-pip' >&2
  echo 'On Debian 12, .ci/toolchains installs one and then builds the interpreter.' >&2
  exit 1
fi

unset CC CXX CPP AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH MAKEFLAGS "${!PYTHON@}"
export recipe python LC_ALL=C.UTF-8 SOURCE_DATE_EPOCH=0 PYTHONHASHSEED=0

scratch="$(mktemp -d)"
trap 'wait; rm -rf "$scratch"' EXIT
mkdir -p "$cache/stages"

# declare_stage NAME PARENT FILES... sets $NAME to a folder named after all that decides its content.
declare_stage() {
  local sum
  sum="$(cd "$recipe" && { echo "${2##*/}" && grep -hv '^ *#\( \|$\)' "stages/$1.sh" "${@:3}"; } | sha256sum)"
  export "$1=$cache/stages/$1-${sum:0:16}"
}
declare_stage sources "" pins.sh
declare_stage configured "$sources"
declare_stage cpython "$configured"
declare_stage numpy "$configured" numpy/indices.h
declare_stage library "${cpython##*/}${numpy##*/}" pack.py
PATH="$sources/bin:$PATH"

# run NAME FOLDER makes the folder appear whole, by one rename, unless it is there.
run() (
  exec 9>"$cache/stages/${2##*/}.lock"
  flock 9
  if [ ! -d "$2" ]; then
    echo "interpreter: $1" >&2
    export out="$cache/stages/${2##*/}.new"
    rm -rf "$out"
    mkdir "$out" "$scratch/$1"
    cd "$scratch/$1"
    if ! bash -euo pipefail "$recipe/stages/$1.sh" >"../$1.log" 2>&1; then
      tail -n 100 "../$1.log" >&2
      rm -rf "$out"
      exit 1
    fi
    mv -T "$out" "$2"
  fi
  touch "$2" "$cache/stages/${2##*/}.lock"
)

run sources "$sources"
run configured "$configured"
run numpy "$numpy" &
run cpython "$cpython"
wait $!
run library "$library"
run link "$target"

# Another checkout may be using what was touched today. Of the rest, the newest $2 stay.
prune() {
  find "$1" -mindepth 1 -maxdepth 1 ! -name stages -mtime +0 -printf '%T@ %p\0' |
    sort -zrn | tail -zn "+$(($2 + 1))" | cut -zd' ' -f2- | xargs -0 rm -rf
}
prune "$cache" 4
prune "$cache/stages" 22
