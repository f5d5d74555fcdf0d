// What cuweld's headers need of the compiler, and the extensions that they use.
#pragma once

// MSVC's __cplusplus is 199711 by default.
#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error The headers of cuweld need C++17. Run cmake again, or set CMAKE_CXX_STANDARD to 17.
#endif

#ifdef __CUDACC__
#define CUWELD_HOST_DEVICE __host__ __device__
#else
#define CUWELD_HOST_DEVICE
#endif

// OUT_OF_LINE keeps one copy of a function that every bound function calls. IN_LINE is for the few
// instructions that each call runs many times, which -Os would turn into calls. ONCE is for a
// template that src/arrays/instances.cpp instantiates: were it inline, `extern template` would not
// spare it.
#ifdef _MSC_VER
#define CUWELD_OUT_OF_LINE __declspec(noinline) inline
#define CUWELD_IN_LINE __forceinline
#define CUWELD_ONCE __declspec(noinline)
#else
#define CUWELD_OUT_OF_LINE __attribute__((noinline)) inline
#define CUWELD_IN_LINE __attribute__((always_inline)) inline
#define CUWELD_ONCE __attribute__((noinline))
#endif
