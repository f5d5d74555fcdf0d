# Compiles what CUWELD_QUICK_BUILD left out, if the cache lacks it: the library that `file` is named
# after, to which `file` then links, or else all `parts`.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../detail/base.cmake")
_cuweld_uses(own_binaries)

# These are meant for the user's project, and would each make another entry.
foreach(flags IN ITEMS CFLAGS CXXFLAGS LDFLAGS)
  unset(ENV{${flags}})
endforeach()

if(DEFINED file)
  cmake_path(GET file FILENAME name)
  string(REGEX MATCH "cublas|cufft|curand" parts "${name}")
  if(name STREQUAL "libcuweld-device.so")
    set(parts debugger)
  endif()
endif()
foreach(part IN LISTS parts)
  _cuweld_build_own(prefix ${part} FALSE)
endforeach()

if(DEFINED file)
  # Several processes of one run may ask at once.
  file(LOCK "${file}.lock")
  if(NOT EXISTS "${file}")
    file(CREATE_LINK "${prefix}/lib/cuweld/${name}" "${file}" SYMBOLIC)
  endif()
endif()
