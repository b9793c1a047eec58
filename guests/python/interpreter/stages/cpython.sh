# Compiles CPython and the libraries that it bundles.
cp -a "$configured/tree/." .

libraries=(libpython3.13.a Modules/_decimal/libmpdec/libmpdec.a Modules/expat/libexpat.a Modules/_hacl/libHacl_Hash_SHA2.a)
make --silent "-j$(nproc)" PYTHON_FOR_FREEZE="$python" "${libraries[@]}"
cp "${libraries[@]}" zlib/libz.a "$out"
