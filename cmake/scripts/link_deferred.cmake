# Links `file` to the library of that name, compiling it if the cache lacks it.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../detail/base.cmake")
_cuweld_uses(own_binaries)

cmake_path(GET file FILENAME name)
string(REGEX MATCH "cublas|cufft|curand" what "${name}")
if(name STREQUAL "libcuweld-device.so")
  set(what debugger)
endif()
_cuweld_build_own(prefix ${what} FALSE)

# Several processes of one run may ask at once.
file(LOCK "${file}.lock")
if(NOT EXISTS "${file}")
  file(CREATE_LINK "${prefix}/lib/cuweld/${name}" "${file}" SYMBOLIC)
endif()
