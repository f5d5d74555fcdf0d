# After a module is linked: does it define the function that Python will call, and will it load?
# Variables: module, name, objects, CMAKE_READELF, CMAKE_CROSSCOMPILING.

# Or building the module alone, or with no CUDA, would leave its old twin to be tested.
cmake_path(GET module FILENAME file)
cmake_path(REPLACE_FILENAME module "cuweld-${file}.twin" OUTPUT_VARIABLE twin)
file(REMOVE "${twin}")
if(EXISTS "${twin}")
  file(REMOVE "${module}")
  message(FATAL_ERROR "The outdated ${twin} cannot be removed. Is a test still running?")
endif()

if(CMAKE_READELF AND NOT module MATCHES "\\.pyd$")
  # Not nm, which first loads every linker plugin. A defined symbol has its section's number.
  _cuweld_run(symbols "${CMAKE_READELF}" --dyn-syms --wide "${module}")
  string(REGEX MATCHALL " [0-9]+ Py(Init|ModExport)_[A-Za-z0-9_]+" exports "${symbols}")
  list(TRANSFORM exports REPLACE "^.* " "")
else()
  file(STRINGS "${module}" exports REGEX "^Py(Init|ModExport)_[A-Za-z0-9_]+$")
endif()

_cuweld_is_ignored(ignored module-name-mismatch)
if(NOT ignored AND NOT ";${exports};" MATCHES ";Py(Init|ModExport)_${name};")
  foreach(object IN LISTS objects)
    if(NOT object MATCHES "\\.[gp]ch$")
      file(STRINGS "${object}" lines REGEX "^PyInit_[A-Za-z0-9_]+$")
      list(APPEND exports ${lines})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES exports)
  list(REMOVE_ITEM exports "PyInit_${name}")
  set(found "no PyInit_ function with C linkage")
  set(key module-name-mismatch/undefined)
  if(exports)
    list(JOIN exports ", " found)
    list(GET exports 0 first)
    string(REGEX REPLACE "^PyInit_" "" first "${first}")
    set(key module-name-mismatch/target)
  endif()
  # Or the next build would take the module for finished.
  file(REMOVE "${module}")
  _cuweld_fail(
    ${key} "Python will call PyInit_${name} in ${file}, but it defines ${found}."
    WITH name "${name}" found "${first}"
  )
endif()

# The linker has to let undefined symbols through, since Python's come from the interpreter.
if(NOT module MATCHES "\\.pyd$" AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND ldd -r "${module}" OUTPUT_VARIABLE report ERROR_VARIABLE report)
  string(REGEX MATCHALL "undefined symbol: [^\t\n,]+" undefined "${report}")
  list(TRANSFORM undefined REPLACE "^undefined symbol: " "")
  list(FILTER undefined EXCLUDE REGEX "^(_?Py|__[a-z]*san_|__sanitizer_)")
  list(REMOVE_DUPLICATES undefined)
  # With a library missing, such as the driver's, nothing can be said about the symbols.
  if(undefined AND NOT report MATCHES "=> not found")
    set(key undefined-symbol/sources)
    if(";${undefined}" MATCHES ";(cublasLt|cublas|cufft|curand|cusolver|cusparse|nvrtc)[A-Z]")
      set(key undefined-symbol/toolkit)
      set(library CUDA::${CMAKE_MATCH_1})
    endif()
    list(SUBLIST undefined 0 10 undefined)
    execute_process(COMMAND c++filt ${undefined} OUTPUT_VARIABLE readable)
    string(STRIP "${readable}" readable)
    string(REPLACE "\n" "\n  " readable "${readable}")
    _cuweld_diagnose(
      WARNING ${key} "${name} will not import unless something else in the process defines:\n"
      "  ${readable}" WITH library "${library}"
    )
  endif()
endif()
