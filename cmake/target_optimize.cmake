_cuweld_uses(later)

#[[
cuweld_target_optimize(<target> [NO_SIZE_OPTIMIZATION] [NO_PRECOMPILED_HEADER])

Makes binding code compile quickly and small: the target's C++ sources that include the binding
library or cuweld's adapter for it, themselves or through your headers, when it is configured. Other
sources keep their level, and so do all in a unity build or with a precompiled header of your own.

- `NO_SIZE_OPTIMIZATION`: leave the level and the link alone. Otherwise, in Release and
  RelWithDebInfo, binding code gets `-Os` (MSVC: `/Os`; GCC with Boost.Python: `-O1`), and the linker
  drops unused code. A level of yours wins: in `CXXFLAGS`, `CMAKE_CXX_FLAGS`, a changed
  `CMAKE_CXX_FLAGS_<CONFIG>`, or the options of a folder, the target, a linked target or the source.
  The summary says which level is used.
- `NO_PRECOMPILED_HEADER`: do not precompile the binding library's header. Use it if a header of
  yours has to come before that one. It is also left out under a compiler launcher such as ccache,
  in a wheel build of fewer than three such files, and for a source with options of its own or that
  defines a `BOOST_`, `PYBIND11_`, `NB_`, `Py`, `CUDA_API_` or `CUWELD_STOCK_` macro. With GCC on Linux
  it is kept in [the cache](#the-cache). The option also stops what stands in for it with nvcc: outside
  Windows, such a module gets one more source, which compiles the arrays' longest functions for its `.cu` files.
#]]
function(cuweld_target_optimize target)
  _cuweld_parse_arguments(1 OPTIONS NO_SIZE_OPTIMIZATION NO_PRECOMPILED_HEADER)
  _cuweld_require_targets(${target})

  if(NOT arg_NO_SIZE_OPTIMIZATION)
    set_property(TARGET ${target} APPEND PROPERTY _CUWELD_OPTIMIZE SIZE)
    set(optimised "$<CONFIG:Release,MinSizeRel,RelWithDebInfo>")
    set(flags /Gy /Gw)
    if(NOT MSVC)
      set(flags -ffunction-sections -fdata-sections)
      _cuweld_link_with(${target} "${optimised}" LINKER:--gc-sections)
    endif()
    set(active "$<AND:${optimised},$<COMPILE_LANGUAGE:CXX>>")
    target_compile_options(${target} BEFORE PRIVATE "$<${active}:${flags}>")
  endif()
  if(NOT arg_NO_PRECOMPILED_HEADER)
    set_property(TARGET ${target} APPEND PROPERTY _CUWELD_OPTIMIZE HEADER)
  endif()
  _cuweld_finalize_later(optimized_targets ${target})
endfunction()
