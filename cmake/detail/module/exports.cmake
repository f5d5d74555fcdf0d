_cuweld_uses(script)

function(_cuweld_restrict_exports target)
  set(name "$<TARGET_FILE_BASE_NAME:${target}>")
  if(NOT WIN32)
    # Hidden visibility alone would leave the standard library's templates and all of a static
    # library exported. A pattern, unlike a name, may match nothing: that is for our check to say.
    set(script "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/exports-$<CONFIG>.map")
    set(text "{ global: PyIni[t]_${name}; PyModExpor[t]_${name}; local: *; };\n")
    file(GENERATE OUTPUT "${script}" CONTENT "${text}")
    # LINKER: would split the path at a comma.
    _cuweld_link_with(${target} 1 "SHELL:-Xlinker \"--version-script=${script}\"")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
  endif()

  set(module "$<TARGET_FILE:${target}>")
  set(objects "$<TARGET_OBJECTS:${target}>")
  set(script "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/check-$<CONFIG>.cmake")
  _cuweld_write_script("${script}" check_module.cmake module name objects CMAKE_READELF CMAKE_CROSSCOMPILING)
  _cuweld_add_link_step(${target} POST_BUILD "${script}")
endfunction()
