# The command, the emulator and the tests' launcher: prebuilt in a package, else compiled into the
# cache when first needed.

# Sets <out> to the cuweld command for the machine that CMake runs on.
function(_cuweld_tool out)
  _cuweld_prebuilt_prefix(prefix file command "${CMAKE_HOST_WIN32}")
  if(NOT prefix AND CMAKE_CROSSCOMPILING)
    _cuweld_build_own(prefix command FALSE)
  elseif(NOT prefix)
    _cuweld_describe_build_tools(arguments)
    _cuweld_build_own(prefix command FALSE ${arguments})
  endif()
  set(${out} "${prefix}/${file}" PARENT_SCOPE)
endfunction()

# Sets <out> to the folder of the emulator for the target machine. The further arguments come from
# _cuweld_describe_build_tools.
function(_cuweld_emulator_folder out windows cross_compiling)
  _cuweld_prebuilt_prefix(prefix file emulator "${windows}")
  if(NOT prefix)
    _cuweld_build_own(prefix emulator "${cross_compiling}" ${ARGN})
  endif()
  set(${out} "${prefix}/lib/cuweld" PARENT_SCOPE)
endfunction()

# Sets <out> to the prefix that has <what>, or to "", and <file_out> to its file in any prefix.
# CUWELD_PREBUILT, an environment variable, lists further ones, such as a build folder of cuweld.
function(_cuweld_prebuilt_prefix out file_out what windows)
  set(command bin/cuweld)
  set(launcher lib/cuweld/cuweld-launch)
  set(emulator lib/cuweld/libcudart.so.13)
  if(windows)
    string(APPEND ${what} .exe)
    set(emulator lib/cuweld/cudart64_13.dll)
  endif()
  set(${file_out} ${${what}} PARENT_SCOPE)
  _cuweld_root(root)
  cmake_path(CONVERT "$ENV{CUWELD_PREBUILT}" TO_CMAKE_PATH_LIST prefixes)
  if(root MATCHES "^(.*)/share/cuweld$")
    list(APPEND prefixes "${CMAKE_MATCH_1}")
  endif()
  _cuweld_first_holding(${out} ${${what}} ${prefixes})
  return(PROPAGATE ${out})
endfunction()

# Sets <out> to the arguments that give another build this one's generator and compiler.
function(_cuweld_describe_build_tools out)
  string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
  set(arguments -G "${generator}")
  if(CMAKE_GENERATOR_PLATFORM)
    list(APPEND arguments -A "${CMAKE_GENERATOR_PLATFORM}")
  endif()
  set(variables CMAKE_TOOLCHAIN_FILE)
  if(NOT CMAKE_CROSSCOMPILING AND NOT generator MATCHES "Visual Studio")
    set(variables CMAKE_CXX_COMPILER)
  endif()
  # scikit-build-core's ninja is gone once the wheel is built, so a bare name is the better guess.
  if(NOT SKBUILD AND NOT generator MATCHES "Visual Studio")
    list(APPEND variables CMAKE_MAKE_PROGRAM)
  endif()
  foreach(variable IN LISTS variables)
    if(${variable})
      list(APPEND arguments "-D${variable}=${${variable}}")
    endif()
  endforeach()
  set(${out} "${arguments}" PARENT_SCOPE)
endfunction()

# <what> is command, launcher, emulator, debugger (an emulator that has it), cublas, cufft or curand.
function(_cuweld_build_own out what cross_compiling)
  _cuweld_root(root)
  set(command_choice TOOL=ON)
  set(launcher_choice LAUNCHER=ON)
  set(emulator_choice EMULATOR=ON)
  set(debugger_choice EMULATOR=ON DEBUGGER=ON)
  set(choice LIBRARIES=${what})
  if(DEFINED ${what}_choice)
    set(choice ${${what}_choice})
  endif()
  list(TRANSFORM choice PREPEND -DCUWELD_BUILD_)
  set(folders binary/* channel/* emulator/* launcher/*)
  if(what MATCHES "^(command|launcher)$")
    set(folders binary/* tool/* launcher/* ../data/*.json)
  endif()
  _cuweld_list_files(files "${root}/src" ${folders})
  _cuweld_digest(digest "${root}/src" ${files} CMakeLists.txt settings.cmake dependencies.cmake demangler.cmake)
  # Any compiler gives the same program, but not for another machine.
  set(facts OS_NAME OS_PLATFORM DISTRIB_ID DISTRIB_VERSION_ID)
  cmake_host_system_information(RESULT machine QUERY ${facts})
  # Such as -march=native, or a sanitizer: they must not reach the builds that do without them.
  string(APPEND machine "$ENV{CFLAGS}$ENV{CXXFLAGS}$ENV{LDFLAGS}")
  if(cross_compiling)
    set(toolchain ${ARGN})
    list(FILTER toolchain INCLUDE REGEX "TOOLCHAIN_FILE")
    # The kits of `cuweld windows` differ only in Python and CUDA.
    list(TRANSFORM toolchain REPLACE "/windows-kit/[0-9a-f]+/" "/windows-kit/")
    list(APPEND machine cross ${toolchain})
  endif()
  _cuweld_cache_get(prefix ${what} "${digest};${machine}" _cuweld_compile_own ${ARGN})
  set(${out} "${prefix}" PARENT_SCOPE)
endfunction()

function(_cuweld_compile_own prefix)
  message(STATUS "cuweld: compiling the ${what}, once for this cache; that can take minutes")
  _cuweld_cache_dir(cache)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  # Beside the entry, since MSVC's servers keep the folder open.
  set(build "${prefix}.build")
  file(REMOVE_RECURSE "${build}")
  _cuweld_own_step(
    -S "${root}/src" -B "${build}" -DCMAKE_BUILD_TYPE=Release "-DCUWELD_CACHE_DIR=${cache}"
    -DCUWELD_BUILD_TOOL=OFF -DCUWELD_BUILD_EMULATOR=OFF -DCUWELD_BUILD_LAUNCHER=OFF
    -DCUWELD_BUILD_DEBUGGER=OFF -DCUWELD_BUILD_LIBRARIES= ${choice} ${ARGN}
  )
  _cuweld_own_step(--build "${build}" --config Release --parallel ${cores} ECHO_OUTPUT_VARIABLE)
  _cuweld_own_step(--install "${build}" --config Release --prefix "${prefix}")
  file(REMOVE_RECURSE "${build}")
endfunction()

function(_cuweld_own_step)
  set(clean --unset=CMAKE_TOOLCHAIN_FILE --unset=DESTDIR --unset=MAKEFLAGS)
  _cuweld_run(log "${CMAKE_COMMAND}" -E env ${clean} "${CMAKE_COMMAND}" ${ARGN})
  if(log_failed)
    message("${log}${log_errors}")
    _cuweld_fail(own-build-failed "cuweld's ${what} could not be compiled; the output is above.")
  endif()
endfunction()
