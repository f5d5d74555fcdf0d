# The part of the command that the launcher shares. It needs no library.
set(system posix)
if(WIN32)
  set(system windows)
endif()
set(
  run_sources
  files
  text
  run/environment
  run/program
  run/run
  run/verdict
  platform/process_${system}
  platform/system_${system}
)
list(TRANSFORM run_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
list(TRANSFORM run_sources APPEND .cpp)
cuweld_keep_windows_h_apart(${run_sources})
add_library(cuweld_run STATIC EXCLUDE_FROM_ALL ${run_sources})
target_include_directories(cuweld_run PUBLIC "${CMAKE_CURRENT_LIST_DIR}/..")
if(WIN32)
  target_link_libraries(cuweld_run PRIVATE shell32)
endif()
cuweld_optimize_lightly(cuweld_run)
