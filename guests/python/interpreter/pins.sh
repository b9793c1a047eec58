# Everything that the recipe downloads, with its SHA-256. build.sh says how to change these.

suite=trixie

# Upstream's own tarballs, which stay the same through Debian's point releases.
python_sum=93e583f243454e6e9e4588ca2c2662206ad961659863277afcdb96801647d640 # 3.13.5
zlib_sum=60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb   # 1.3.1
numpy_sum=ac467c20fa0cc89602c2ccffef0f6c63f25e54a4fc202e66a8eea75843dc0101  # 2.2.4

# Debian's backported fixes to CPython: a stretch of its series of patches, and the sum of their text.
# Each update replaces the tarball that holds them, but only adds to the series, so this pin outlives it.
first_patch=revert-logger-disable.diff
last_patch=CVE-2026-11972.patch
patches_sum=af4ac95dc2527026ba5142ba3fd2d0b751a4974b3f187cf78bfeb732bd2db233

declare -A packages=(
  [wasi-libc]=b7716260051d289248b7667f81fa2792c125d888ff51da3fa09c6272cc0bd11d # 0.0~git20241209.574b88d-2
  # 19.1.7-3
  [libclang-rt-19-dev-wasm32]=1cff684cb0e75da81458be6111b32eb6c9b0c1b290c9fec0e051058f7e000939
  [libc++-19-dev-wasm32]=2b6871bdc903e2bd5ae91a42d556ab8f5b1cd02463f9f7ff5843971d8404a73b
  [libc++abi-19-dev-wasm32]=68215802668edaa10e83d85dc5d0461cfa02877cefcc2669b0b1fe98c1c367a7
)

# Of Cython, the faster wheel for x86-64 and the one for any machine.
wheels='
tzdata==2026.6 --hash=sha256:0a10eec6e13ef16b627fabed9a5f2ba61a62b1c67f327305f4e7e412a70b4aec
cython==3.0.12 --hash=sha256:879ae9023958d63c0675015369384642d0afb9c9d1f3473df9186c42f7a9d265 \
  --hash=sha256:0038c9bae46c459669390e53a1ec115f8096b2e4647ae007ff1bf4e6dee92806
'
