find_package(Threads REQUIRED)

cuweld_glob_sources(sources)
list(TRANSFORM sources REPLACE "^.*/src/emulator/" "")
# These folders are libraries of their own.
list(FILTER sources EXCLUDE REGEX "^api/(library|cublas|cufft|curand)/")
list(FILTER sources EXCLUDE REGEX "^(dwarf|observers/debugger)/")
set(core_sources ${sources})
set(device_sources ${sources})
set(front_sources ${sources})
set(device_pattern "^(ptx/|decode/|platform/|device/|api/|observers/device[/_])")
list(FILTER core_sources EXCLUDE REGEX "${device_pattern}")
list(FILTER device_sources INCLUDE REGEX "${device_pattern}")
list(FILTER device_sources EXCLUDE REGEX "^api/front/")
list(FILTER front_sources INCLUDE REGEX "^api/front/front_")

# Loads PTX, and serves CUDA's interfaces.
add_library(cuweld_emulator_device OBJECT ${device_sources})
target_link_libraries(cuweld_emulator_device PUBLIC cuweld_binary Threads::Threads ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(cuweld_emulator_device PUBLIC dbghelp)
  target_compile_definitions(cuweld_emulator_device PRIVATE NOMINMAX)
endif()
cuweld_optimize_lightly(cuweld_emulator_device)
add_subdirectory(observers/debugger)

# Executes and checks kernels. It needs the device's objects.
add_library(cuweld_emulator_core OBJECT ${core_sources})
target_include_directories(cuweld_emulator_core PUBLIC ..)
# In two parts, which compile side by side.
set(isa_sources ${core_sources})
list(FILTER isa_sources INCLUDE REGEX "^isa/")
set_property(TARGET cuweld_emulator_core PROPERTY UNITY_BUILD_MODE GROUP)
set_property(SOURCE ${core_sources} PROPERTY UNITY_GROUP machine)
set_property(SOURCE ${isa_sources} PROPERTY UNITY_GROUP isa)
# A fused multiply-add rounds once where PTX may say twice.
if(NOT MSVC)
  target_compile_options(cuweld_emulator_core PRIVATE -ffp-contract=off)
  # Lets the loops over a warp's lanes be vectorised at -O2. No result changes.
  target_compile_options(
    cuweld_emulator_core
    PRIVATE -ftree-vectorize -fno-trapping-math -fno-math-errno
  )
endif()
if(CUWELD_QUICK_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(
    cuweld_emulator_core
    PRIVATE -O1 -fstrict-aliasing -finline-functions -finline-small-functions
  )
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The second option is for clang-tidy, which reads the same command line.
  target_compile_options(
    cuweld_emulator_core
    PRIVATE -fpeel-loops -Wno-ignored-optimization-argument
  )
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC spills 32-byte vectors with aligned moves, to a stack that Windows aligns only to 16.
  target_compile_options(cuweld_emulator_core PRIVATE -Wa,-muse-unaligned-vector-move)
endif()

include(module.cmake)

# The one device of a process.
set(file libcuweld-device.so)
if(WIN32)
  set(file cuweld-device.dll)
endif()
cuweld_add_emulator_library(cuweld_device SHARED ${file} "{ global: cuweld_emulator_call; local: *; }")
# The linker keeps the first copy of an inline function, and the core's is the best optimised.
target_link_libraries(cuweld_device PRIVATE cuweld_emulator_core cuweld_emulator_device)

# Modules, because nothing links to them: they take the real libraries' place at load time.
if(WIN32)
  cuweld_add_emulator_library(cuweld_driver MODULE nvcuda.dll "")
  target_link_libraries(cuweld_driver PRIVATE cuweld_device)
else()
  set(exports "{ global: nv*; __nv*; local: *; }")
  cuweld_add_emulator_library(cuweld_compilers MODULE libcuweld-compilers.so "${exports}")
  target_sources(cuweld_compilers PRIVATE api/front/compilers_posix.cpp)
  target_include_directories(cuweld_compilers PRIVATE ..)
  target_link_libraries(cuweld_compilers PRIVATE ${CMAKE_DL_LIBS})
  cuweld_add_emulator_library(cuweld_driver MODULE libcuda.so.1 "{ global: cu[A-Z]*; local: *; }")
  target_link_libraries(cuweld_driver PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(cuweld_driver cuweld_device cuweld_compilers)
endif()
target_sources(cuweld_driver PRIVATE api/front/driver.cpp ${front_sources})
target_include_directories(cuweld_driver PRIVATE ..)

foreach(major 12 13)
  set(target cuweld_cudart${major})
  add_library(${target}_names OBJECT api/front/cudart.cpp ${front_sources})
  target_include_directories(${target}_names PRIVATE ..)
  cuweld_optimize_lightly(${target}_names)
  target_compile_definitions(${target}_names PRIVATE CUWELD_CUDA_MAJOR=${major})
  if(WIN32)
    cuweld_add_emulator_library(${target} MODULE cudart64_${major}.dll "")
    target_link_libraries(${target} PRIVATE ${target}_names cuweld_device)
    add_dependencies(${target} cuweld_driver)
    continue()
  endif()

  # Programs ask for symbols of the version that is named after the real library.
  set(exports "cudart.so.${major} { global: cuda*; __cuda*; local: _Z*; }")
  cuweld_add_emulator_library(${target} MODULE libcudart.so.${major} "lib${exports}")
  # The runtime that a wheel carries has a symbol version of its own.
  cuweld_add_emulator_library(${target}_carried MODULE cudart.so.${major} "${exports}")
  target_link_libraries(${target} PRIVATE ${target}_names ${CMAKE_DL_LIBS})
  target_link_libraries(${target}_carried PRIVATE ${target}_names ${CMAKE_DL_LIBS})
  add_dependencies(${target} ${target}_carried cuweld_driver)
endforeach()
