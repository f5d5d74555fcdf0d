# How CUDA sources are compiled, in cuweld's targets and in the project's libraries that they link.
_cuweld_uses(cuda/architectures launcher look/expressions)

function(_cuweld_apply_cuda_compile target has_sources)
  _cuweld_get(architectures ${target} CUDA_ARCHITECTURES)
  _cuweld_recall(unchosen_architecture architectures_in_effect early_targets)
  if(
    architectures STREQUAL ""
    OR (architectures STREQUAL unchosen_architecture AND target IN_LIST early_targets)
  )
    set(architectures "${architectures_in_effect}")
  endif()
  if(_CUWELD_SUPPORTED_ARCHITECTURES AND architectures)
    _cuweld_resolve_architectures(architectures "${architectures}")
  endif()
  set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${architectures}")
  # For the message that a GPU with no fitting code gets.
  list(JOIN architectures _ joined)
  target_compile_definitions(${target} PRIVATE CUWELD_CUDA_ARCHITECTURES=${joined})

  _cuweld_keep_line_information(${target})
  _cuweld_get(device_link ${target} CUDA_RESOLVE_DEVICE_SYMBOLS)
  if(has_sources OR device_link)
    _cuweld_keep_lto_from_cuda(${target})
  endif()
  if(has_sources AND CMAKE_CUDA_COMPILER MATCHES "nvcc[^/]*$" AND NOT CMAKE_HOST_WIN32)
    _cuweld_check_include_folders(${target})
    _cuweld_preprocess_side_by_side(${target} "${architectures}")
  endif()
endfunction()

# nvcc preprocesses a source once for the host and once for the device. With more architectures, a
# second thread would also double its memory.
function(_cuweld_preprocess_side_by_side target architectures)
  _cuweld_has_launcher(launched ${target} CUDA)
  _cuweld_get(flags ${target} COMPILE_OPTIONS)
  _cuweld_for_each_configuration(variables CMAKE_CUDA_FLAGS_@)
  foreach(variable IN LISTS variables ITEMS CMAKE_CUDA_FLAGS)
    _cuweld_folder_variable(more ${target} ${variable})
    string(APPEND flags " ${more}")
  endforeach()
  string(APPEND flags " $ENV{NVCC_PREPEND_FLAGS} $ENV{NVCC_APPEND_FLAGS}")
  if(
    architectures MATCHES "^[0-9][^;]*$"
    AND NOT launched
    AND NOT flags MATCHES "--threads|-t[ ;=0-9]"
  )
    set(options --threads=2)
    # What is compiled has been preprocessed already, so no message could use a macro's history.
    if(
      CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
      AND CMAKE_CUDA_HOST_COMPILER STREQUAL CMAKE_CXX_COMPILER
    )
      list(APPEND options -Xcompiler=-ftrack-macro-expansion=0 -Xcompiler=-pipe)
    endif()
    target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
  endif()
endfunction()

# nvcc splits its options at commas and hands them to a shell, so it drops these without a word.
function(_cuweld_check_include_folders target)
  _cuweld_get(folders ${target} INCLUDE_DIRECTORIES)
  _cuweld_root(root)
  _cuweld_evaluate(folders "${folders};${root}/include" "${CMAKE_BUILD_TYPE}" CUDA)
  list(FILTER folders INCLUDE REGEX "^[^?].*[,'`$]")
  _cuweld_recall(lost_folder_reported)
  if(NOT folders STREQUAL "" AND NOT lost_folder_reported)
    list(JOIN folders "\n  " folders)
    _cuweld_diagnose(
      WARNING nvcc-path "nvcc cannot search a folder that has one of , ' ` $ in its path, so the "
      "CUDA sources of ${target} will not find the headers in:\n  ${folders}"
    )
    _cuweld_remember(lost_folder_reported TRUE)
  endif()
endfunction()

function(_cuweld_keep_line_information target)
  _cuweld_get(options ${target} COMPILE_OPTIONS)
  _cuweld_folder_variable(common ${target} CMAKE_CUDA_FLAGS)
  foreach(configuration IN LISTS configurations)
    string(TOUPPER ${configuration} upper)
    _cuweld_folder_variable(flags ${target} CMAKE_CUDA_FLAGS_${upper})
    _cuweld_evaluate(own "${options}" ${configuration} CUDA)
    # -G has the lines too, and nvcc warns if it gets both.
    if(NOT " ${common} ${flags} ${own} " MATCHES "[ ;:?](-G|--device-debug)[ ;]")
      _cuweld_in_configuration(active ${configuration})
      set(flag "$<IF:$<CUDA_COMPILER_ID:NVIDIA>,-lineinfo,-gline-tables-only>")
      _cuweld_compile_with(${target} "${active}" CUDA "${flag}")
    endif()
  endforeach()
endfunction()

# Host LTO loses or doubles the fatbinData that nvcc writes as inline assembly, and CMake's IPO asks
# for device LTO, which needs a device link and leaves no PTX. So only C and C++ keep either.
function(_cuweld_keep_lto_from_cuda target)
  if(NOT MSVC)
    # nvcc hands on the flags that it does not know after those of -Xcompiler, so this comes last.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-fno-lto>")
    target_link_options(${target} PRIVATE "$<DEVICE_LINK:-fno-lto>")
  endif()
  _cuweld_get(everywhere ${target} INTERPROCEDURAL_OPTIMIZATION)
  set_property(TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION OFF)
  _cuweld_get(type ${target} TYPE)
  foreach(configuration IN LISTS configurations)
    string(TOUPPER INTERPROCEDURAL_OPTIMIZATION_${configuration} property)
    _cuweld_get(wanted ${target} ${property})
    _cuweld_first_of(wanted ${wanted} ${everywhere})
    set_property(TARGET ${target} PROPERTY ${property} OFF)
    # An archive of LTO objects would need the compiler's own archiver.
    if(wanted AND NOT type MATCHES "STATIC|OBJECT")
      _cuweld_in_configuration(active ${configuration})
      _cuweld_compile_with(${target} "${active}" CXX ${CMAKE_CXX_COMPILE_OPTIONS_IPO})
      if(NOT MSVC)
        _cuweld_link_with(${target} "${active}" ${CMAKE_CXX_COMPILE_OPTIONS_IPO})
      endif()
    endif()
  endforeach()
endfunction()
