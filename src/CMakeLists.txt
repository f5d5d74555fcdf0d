# Also a project of its own: a user's build compiles the tool, the emulator or the launcher from here,
# into the cache, when no prebuilt one fits.
cmake_minimum_required(VERSION 3.25...4.2)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(../cmake/detail/base.cmake)
  _cuweld_version(version)
  project(cuweld VERSION ${version} LANGUAGES NONE)
  include(settings.cmake)
endif()

option(CUWELD_BUILD_TOOL "Build the cuweld command" ON)
option(CUWELD_BUILD_EMULATOR "Build the CUDA emulator" ON)
option(CUWELD_BUILD_LAUNCHER "Build the launcher of CTest's tests" ON)
option(CUWELD_BUILD_DEBUGGER "Give the command and the emulator their parts of the debugger" ON)
set(CUWELD_BUILD_LIBRARIES "cublas;cufft;curand" CACHE STRING "The emulated libraries to build")
include(CMakeDependentOption)
cmake_dependent_option(
  CUWELD_DEFER_EXTRAS
  "Leave the emulator's libraries and debugger to be compiled when they are first used"
  OFF
  "LINUX;CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64"
  OFF
)

include(dependencies.cmake)
if(CUWELD_BUILD_DEBUGGER)
  add_subdirectory(channel)
endif()
if(CUWELD_BUILD_TOOL OR CUWELD_BUILD_EMULATOR)
  add_subdirectory(binary)
endif()
if(CUWELD_BUILD_TOOL)
  add_subdirectory(tool)
endif()
if(CUWELD_BUILD_EMULATOR)
  add_subdirectory(emulator)
endif()
if(CUWELD_BUILD_LIBRARIES)
  add_subdirectory(emulator/api/library)
endif()
add_subdirectory(launcher)
