cuweld_glob_sources(sources)
list(FILTER sources EXCLUDE REGEX "/tool/(main|data)\\.cpp$")
list(REMOVE_ITEM sources ${run_sources})
if(NOT CUWELD_BUILD_DEBUGGER)
  list(FILTER sources EXCLUDE REGEX "/tool/(run/debug/|platform/debugging_)[^/]+$")
endif()

_cuweld_root(root)
_cuweld_escape_glob(data "${root}/data")
file(GLOB_RECURSE data CONFIGURE_DEPENDS "${data}/*.json")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/generated/data_files.inc")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND
    "${CMAKE_COMMAND}" "-DOUTPUT=${embedded}" -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_data.cmake"
  DEPENDS embed_data.cmake ${data}
  VERBATIM
)
add_library(cuweld_data STATIC data.cpp "${embedded}")
target_include_directories(cuweld_data PRIVATE .. "${CMAKE_CURRENT_BINARY_DIR}/generated")

add_library(cuweld_commands STATIC ${sources})
target_link_libraries(
  cuweld_commands
  PUBLIC cuweld_run cuweld_binary cuweld_json ${CMAKE_DL_LIBS}
  PRIVATE cuweld_cli11 cuweld_data
)
target_compile_definitions(cuweld_commands PRIVATE CUWELD_VERSION="${PROJECT_VERSION}")
if(WIN32)
  target_link_libraries(cuweld_commands PRIVATE shell32)
  # CLI11 includes Windows's headers.
  set_property(SOURCE command_line.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION TRUE)
endif()

# For the Python that `cuweld doctor --import` starts.
list(FILTER sources INCLUDE REGEX "/doctor/watch/[^/]*$")
add_library(cuweld_watch MODULE ${sources} doctor/watch/watch.def)
target_include_directories(cuweld_watch PRIVATE ..)
target_link_libraries(cuweld_watch PRIVATE ${CMAKE_DL_LIBS})
target_link_options(cuweld_watch PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--as-needed>")
set_target_properties(
  cuweld_watch
  PROPERTIES
    PREFIX ""
    OUTPUT_NAME cuweld-watch
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib/cuweld>"
)
install(TARGETS cuweld_watch LIBRARY DESTINATION lib/cuweld)

add_executable(cuweld main.cpp)
add_dependencies(cuweld cuweld_watch)
target_link_libraries(cuweld PRIVATE cuweld_commands)
if(CUWELD_BUILD_DEBUGGER)
  find_package(Threads REQUIRED)
  target_link_libraries(cuweld_commands PRIVATE cuweld_channel cuweld_isocline Threads::Threads)
  target_compile_definitions(cuweld_commands PRIVATE CUWELD_WITH_DEBUGGER)
endif()
cuweld_optimize_lightly(cuweld cuweld_commands)

# The build folder has the shape of an installed prefix, with a note that leads to the root.
set_target_properties(cuweld PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
file(WRITE "${PROJECT_BINARY_DIR}/share/cuweld-root.txt" "${root}")

install(TARGETS cuweld RUNTIME DESTINATION bin)
