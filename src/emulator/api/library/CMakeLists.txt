# What cuBLAS, cuFFT and cuRAND share. They are built without the rest of the emulator, and find the
# device's library beside them when they are first called.
include(../../module.cmake)

set(front ../front/front_posix.cpp)
if(WIN32)
  set(front front_windows.cpp)
endif()
cuweld_keep_windows_h_apart(${front})
add_library(cuweld_library STATIC call.cpp elements.cpp ${front})
target_include_directories(cuweld_library PUBLIC ../../..)
target_link_libraries(cuweld_library PUBLIC ${CMAKE_DL_LIBS})
if(WIN32)
  target_compile_definitions(cuweld_library PUBLIC NOMINMAX)
endif()

foreach(major 12 13)
  add_library(cuweld_library_major${major} OBJECT major.cpp)
  target_include_directories(cuweld_library_major${major} PRIVATE ../../..)
  target_compile_definitions(cuweld_library_major${major} PRIVATE CUWELD_CUDA_MAJOR=${major})
endforeach()

# Makes lib<name>.so.<version> or <name>64_<version>.dll of the objects, as a part of the target
# cuweld_<folder>.
function(cuweld_add_stand_in name version major objects)
  set(file lib${name}.so.${version})
  if(WIN32)
    set(file ${name}64_${version}.dll)
  endif()
  # An empty file tells the launcher to have it compiled, and replaces any that was installed before.
  set(path "${PROJECT_BINARY_DIR}/lib/cuweld/${file}")
  if(CUWELD_QUICK_BUILD)
    file(WRITE "${path}" "")
    install(FILES "${path}" DESTINATION lib/cuweld)
    set_target_properties(
      ${objects}
      cuweld_library_major${major}
      cuweld_library
      PROPERTIES EXCLUDE_FROM_ALL TRUE
    )
    return()
  endif()
  # One left by such a build of this folder would count as up to date.
  if(EXISTS "${path}")
    file(SIZE "${path}" size)
    if(size EQUAL 0)
      file(REMOVE "${path}")
    endif()
  endif()
  set(target cuweld_${name}${version})
  cuweld_add_emulator_library(${target} MODULE ${file} "${file} { global: cu*; __cu*; local: *; }")
  target_link_libraries(${target} PRIVATE ${objects} cuweld_library_major${major} cuweld_library)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME library)
  add_dependencies(cuweld_${library} ${target})
endfunction()

foreach(library IN LISTS CUWELD_BUILD_LIBRARIES)
  add_custom_target(cuweld_${library})
  add_subdirectory(../${library} ${library})
endforeach()
