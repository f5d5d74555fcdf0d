# How cuweld's own C++ is compiled, tests included.
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/detail/base.cmake")
_cuweld_uses(msvc_environment)
_cuweld_find_msvc()
enable_language(CXX C)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# The sources of a target are compiled as one file, so that each header is read, and each template
# instantiated, once. Names in unnamed namespaces therefore have to differ from file to file.
option(CMAKE_UNITY_BUILD "Compile the sources of each target together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# The tool and the emulator must start on a machine with no compiler's runtime installed.
set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(MSVC)
  add_compile_options(
    /W3
    /utf-8
    /permissive-
    /bigobj
    /Zc:__cplusplus
  )
  # The traditional one expands a raw string inside a macro's argument wrongly. Clang has no other.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor>")
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It takes a source that another file includes for a header.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>")
  if(MINGW)
    add_compile_options(-Wa,-mbig-obj)
  endif()
endif()
if(MINGW)
  add_link_options(-static)
endif()

include(CMakeDependentOption)
cmake_dependent_option(
  CUWELD_QUICK_BUILD
  "Optimise little but kernels, and leave the emulator's libraries and debugger to their first use"
  OFF
  "LINUX;CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64"
  OFF
)
if(CUWELD_QUICK_BUILD)
  # GCC would spend a tenth of its time on collecting garbage, to save a third of its memory.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=2000000>" -pipe -w)
endif()

# For code that nobody waits for when it runs: it compiles in half the time.
function(cuweld_optimize_lightly)
  set(level -O1)
  if(CUWELD_QUICK_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Little more than inlining, without which -O0 has more code to write and is no quicker.
    set(
      passes
      tree-fre
      tree-ccp
      tree-copy-prop
      forward-propagate
      cprop-registers
      dce
    )
    list(
      APPEND passes
      guess-branch-probability
      reorder-blocks
      shrink-wrap
      ipa-pure-const
      ipa-reference
    )
    list(TRANSFORM passes PREPEND -fno-)
    set(level -Og ${passes} -fira-algorithm=priority)
  endif()
  foreach(target IN LISTS ARGN)
    if(NOT MSVC)
      target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:${level}>")
    endif()
  endforeach()
endfunction()

# Its macros must not reach the other sources, so those that include it are compiled alone.
function(cuweld_keep_windows_h_apart)
  list(FILTER ARGN INCLUDE REGEX "(/platform/windows|_windows|/wide_vectors)\\.cpp$")
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION "${WIN32}")
endfunction()

# Lists the .cpp files under the current folder, less the other platform's.
function(cuweld_glob_sources out)
  _cuweld_escape_glob(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "[/_]posix\\.cpp$")
    cuweld_keep_windows_h_apart(${sources})
  else()
    list(FILTER sources EXCLUDE REGEX "(/platform/|_)windows\\.cpp$")
  endif()
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()
