# What is found in one folder and needed in another, or at the end of the configure step. Only the
# names declared here can be remembered. Besides them, look/ keeps the graph and what it has read.
function(_cuweld_declare_state prefix)
  list(TRANSFORM ARGN PREPEND "${prefix}")
  set_property(GLOBAL APPEND PROPERTY _CUWELD_declared ${ARGN})
endfunction()

# What cuweld_init has found.
_cuweld_declare_state(python_ executable version tag suffix include_dirs prefix site_dirs)
_cuweld_declare_state(python_ debug free_threaded)
_cuweld_declare_state(cuda_ major include_dirs runtime_folder runtime_replaced has_static_runtime)
_cuweld_declare_state(architectures_ in_effect reason)
_cuweld_declare_state("" early_targets unchosen_architecture nanobind_folder download_error)
_cuweld_declare_state(main_header_ boost nanobind pybind11)
_cuweld_declare_state(boost_ origin version components numpy static_libs rejections probe_failure)
_cuweld_declare_state(boost_ include_dir libraries named source_dir source_include_dirs digest)
# The work that waits for finalize.cmake.
_cuweld_declare_state("" targets optimized_targets windows_targets staged_targets twinned)
_cuweld_declare_state("" tests tested_programs deferred_files installs installed_targets subfolder_targets)
_cuweld_declare_state("" package_plan stubbed_modules graph_generation ambiguous_imports portable_installs)
# What is said or made only once.
_cuweld_declare_state("" summary summary_printed named_crt_flags lost_folder_reported fixtures)

function(_cuweld_remember name)
  get_property(declared GLOBAL PROPERTY _CUWELD_declared)
  if(NOT name IN_LIST declared)
    message(FATAL_ERROR "cuweld: ${name} is not declared in state.cmake.")
  endif()
  set_property(GLOBAL PROPERTY _CUWELD_${name} "${ARGN}")
endfunction()

function(_cuweld_remember_also name)
  get_property(earlier GLOBAL PROPERTY _CUWELD_${name})
  list(APPEND earlier ${ARGN})
  _cuweld_remember(${name} "${earlier}")
endfunction()

# Sets a variable of each name. What was never remembered is "".
function(_cuweld_recall)
  foreach(name IN LISTS ARGN)
    get_property(value GLOBAL PROPERTY _CUWELD_${name})
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# _cuweld_first_of(<out> <value>...): for defaults, with values that may expand to nothing.
function(_cuweld_first_of out)
  string(REGEX REPLACE ";.*" "" first "${ARGN}")
  set(${out} "${first}" PARENT_SCOPE)
endfunction()

# Keeps the caller's variables of these names under <key>, for _cuweld_restore to set again.
function(_cuweld_keep _key)
  foreach(_name IN LISTS ARGN)
    set_property(GLOBAL PROPERTY "_CUWELD_kept ${_key} ${_name}" "${${_name}}")
  endforeach()
  set_property(GLOBAL PROPERTY "_CUWELD_kept ${_key}" "${ARGN}")
endfunction()

function(_cuweld_restore key)
  get_property(names GLOBAL PROPERTY "_CUWELD_kept ${key}")
  foreach(name IN LISTS names)
    get_property(value GLOBAL PROPERTY "_CUWELD_kept ${key} ${name}")
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()
