// The processor's vector instructions, and the compiler extensions that reach them.
#pragma once

#include "emulator/platform/integers.hpp"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define CUWELD_X86_64
#include <emmintrin.h>
#endif

// Marks a function that may be called only if platform::has_vectors. MSVC needs no such mark to use
// intrinsics, and has none that would widen its loops.
#if defined(CUWELD_X86_64) && (defined(__GNUC__) || defined(__clang__))
#define CUWELD_VECTORS __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#else
#define CUWELD_VECTORS
#endif

// Marks a function that seldom runs. It and its callers are made small, which compiles sooner.
#if defined(__GNUC__) || defined(__clang__)
#define CUWELD_SELDOM __attribute__((cold))
#else
#define CUWELD_SELDOM
#endif

// CUWELD_INDEPENDENT goes before a loop in which no iteration reads what another writes.
#if defined(__clang__)
#define CUWELD_INLINE inline __attribute__((always_inline))
#define CUWELD_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#pragma clang diagnostic ignored "-Wpass-failed"
#elif defined(__GNUC__)
#define CUWELD_INLINE inline __attribute__((always_inline))
#define CUWELD_INDEPENDENT _Pragma("GCC ivdep")
#else
#define CUWELD_INLINE __forceinline
#define CUWELD_INDEPENDENT __pragma(loop(ivdep))
#endif

namespace cuweld::emulator::platform {

// On x86-64, whether there are AVX2 and FMA. CUWELD_EMULATOR_NO_VECTORS makes it false.
extern const bool has_vectors;

// A bit for each of 32 values.
CUWELD_INLINE u32 nonzero_bits(const u32* values) {
#ifdef CUWELD_X86_64
  const auto zeros_of_half = [](const u32* half) {
    const auto* const quads = reinterpret_cast<const __m128i*>(half);
    const __m128i low = _mm_packs_epi32(_mm_loadu_si128(quads), _mm_loadu_si128(quads + 1));
    const __m128i high = _mm_packs_epi32(_mm_loadu_si128(quads + 2), _mm_loadu_si128(quads + 3));
    const __m128i zeros = _mm_cmpeq_epi8(_mm_packs_epi16(low, high), _mm_setzero_si128());
    return static_cast<u32>(_mm_movemask_epi8(zeros));
  };
  return ~(zeros_of_half(values) | zeros_of_half(values + 16) << 16);
#else
  u32 bits = 0;
  for (unsigned i = 0; i < 32; ++i) bits |= u32{values[i] != 0} << i;
  return bits;
#endif
}

}  // namespace cuweld::emulator::platform
