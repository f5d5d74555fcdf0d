# nvcc has no precompiled header. So the longest functions of cuweld's arrays are compiled once for
# a module, in a file of their own, and its CUDA sources only declare them.
_cuweld_uses(look/includes)

# The target's snapshot must be loaded. Sets <out> to that file, or to "".
function(_cuweld_share_array_instances out target)
  foreach(
    property
    IN
    ITEMS TYPE SOURCES SOURCE_DIR COMPILE_FEATURES _CUWELD_SET_UP
  )
    _cuweld_get(${property} ${target} ${property})
  endforeach()
  set(${out} "" PARENT_SCOPE)
  # Visual Studio cannot give a definition to one language alone.
  if(WIN32 OR NOT TYPE STREQUAL "MODULE_LIBRARY" OR NOT cxx_std_17 IN_LIST COMPILE_FEATURES)
    return()
  endif()
  if(NOT CUWELD_CUDA_ENABLED OR NOT _CUWELD_SET_UP)
    return()
  endif()
  list(FILTER SOURCES INCLUDE REGEX "^[^<>]*\\.cu$")
  set(files "")
  foreach(source IN LISTS SOURCES)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${SOURCE_DIR}" NORMALIZE)
    list(APPEND files "${source}")
  endforeach()
  _cuweld_included_names(headers ${files})
  if(NOT "cuweld/array.hpp" IN_LIST headers AND NOT "cuweld/device_array.hpp" IN_LIST headers)
    return()
  endif()

  _cuweld_root(root)
  set(file "${root}/src/arrays/instances.cpp")
  target_sources(${target} PRIVATE "${file}")
  set_source_files_properties(
    "${file}"
    TARGET_DIRECTORY ${target}
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
  )
  target_compile_definitions(
    ${target}
    PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:CUWELD_DETAIL_HAS_INSTANCES>"
  )
  set(${out} "${file}" PARENT_SCOPE)
endfunction()
