_cuweld_uses(later module/exports module/package test/twin windows/python windows/target ../init)

#[[
cuweld_target_module(<target> [PACKAGE <dir>] [PACKAGE_NAME <name>])

Makes a `MODULE` library importable: it gets the interpreter's suffix, exports only
`PyInit_<name>`, and is checked after each link for that name and for undefined symbols. Call it in
the folder that defines the target.

- `PACKAGE`: the Python package that the module belongs to. If `<dir>` is a source folder, the whole
  package (as far up as there is an `__init__.py`) is copied to `<build>/python`, and the module is
  built into that copy. Otherwise `<dir>` is the path below `<build>/python`, such as `pkg/sub`.
  Generators with several configurations use `<build>/python/<Config>`, and a build in
  the source folder uses `<build>/cuweld/python`. See [the package's copy](testing.md#the-packages-copy).
- `PACKAGE_NAME`: what Python calls the source folder `<dir>`, if not its name: `molgrid`, `pkg.sub`.
#]]
function(cuweld_target_module target)
  _cuweld_parse_arguments(1 ONE PACKAGE PACKAGE_NAME)
  _cuweld_require_targets(${target})
  _cuweld_require_init()
  _cuweld_get(type ${target} TYPE)
  if(NOT type STREQUAL "MODULE_LIBRARY")
    _cuweld_fail(bad-argument "${CMAKE_CURRENT_FUNCTION}: ${target} is not a MODULE library.")
  endif()

  _cuweld_recall(python_suffix)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "${python_suffix}")
  set_property(TARGET ${target} PROPERTY _CUWELD_MODULE TRUE)
  _cuweld_hide_symbols(${target})
  _cuweld_set_in_each_configuration(${target} @_POSTFIX "")

  if(DEFINED arg_PACKAGE OR DEFINED arg_PACKAGE_NAME)
    _cuweld_require(PACKAGE)
    _cuweld_place_in_package(${target} "${arg_PACKAGE}" "${arg_PACKAGE_NAME}")
  endif()
  _cuweld_restrict_exports(${target})
  if(WIN32)
    _cuweld_windows_target(${target} "")
    _cuweld_pin_python_library()
  endif()
  _cuweld_declare_twin(${target})
  _cuweld_finalize_later(targets ${target})
endfunction()
