# What CTest and `cuweld run` need besides the emulator, in the same folder.
set(folder "${PROJECT_BINARY_DIR}/lib/cuweld")

# pytest finds the plugin through the .egg-info. A .dist-info would be left out of cuweld's wheel.
_cuweld_list_files(glue "${CMAKE_CURRENT_SOURCE_DIR}" python/*.py python/*.egg-info/* *.sh)
foreach(file IN LISTS glue)
  configure_file(${file} "${folder}/${file}" COPYONLY)
  cmake_path(GET file PARENT_PATH parent)
  install(FILES ${file} DESTINATION lib/cuweld/${parent})
endforeach()

if(NOT CUWELD_BUILD_LAUNCHER)
  return()
endif()

add_executable(cuweld-launch main.cpp)
target_link_libraries(cuweld-launch PRIVATE cuweld_run)
cuweld_optimize_lightly(cuweld-launch)

if(NOT WIN32)
  add_library(cuweld-redirect MODULE redirect_posix.c)
  target_compile_options(
    cuweld-redirect
    PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all
  )
  target_link_options(cuweld-redirect PRIVATE -nostdlib -fno-sanitize=all)
  set_target_properties(cuweld-redirect PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${folder}>")
  install(TARGETS cuweld-redirect LIBRARY DESTINATION lib/cuweld)
  add_dependencies(cuweld-launch cuweld-redirect)
endif()

set_target_properties(cuweld-launch PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${folder}>")
install(TARGETS cuweld-launch RUNTIME DESTINATION lib/cuweld)
if(TARGET cuweld)
  add_dependencies(cuweld cuweld-launch)
endif()
