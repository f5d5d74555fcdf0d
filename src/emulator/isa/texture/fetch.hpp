// The steps of a fetch. Each is made for all 32 lanes at once, in loops that can be vectorised, and
// is defined for any input, as idle lanes hold anything.
#pragma once

#include <array>
#include <cstddef>

#include "emulator/machine/lanes.hpp"
#include "emulator/memory/texture.hpp"

namespace cuweld::emulator::texturing {

template <class T>
struct alignas(32) Lanes : std::array<T, warp_size> {};

// Weights, and fractions of a texel or a level, are in 256ths.
inline constexpr s32 whole = 256;

struct Query {
  const u32* coordinates[3];  // Floats, unless `is_integer`. For a cube, a direction.
  const u32* layer;
  const u32* offsets[3];       // Null if there are none.
  const u32* level;            // Null if there is none; of the coordinates' type.
  const u32* gradients[2][3];  // Null if there are none.
  bool is_integer;
  bool gathers;
};

// One texel for each lane.
struct Tap {
  Lanes<u32> element;
  Lanes<u32> weight;
  Lanes<u32> is_border;
  Lanes<u32> place;  // In a compressed block.
  Mask weighted;
  Mask borders;
};

// Each four taps are a square in one slice of one level, with x changing first.
struct Footprint {
  Tap taps[16];
  unsigned count;
};

// Only the lanes in the mask get weights.
void find_footprint(const Texture& texture, const Query& query, Mask mask, Footprint& footprint);

// The face that a direction points at, and where in it, from 0 to 1.
struct FacePoint {
  u32 face;
  float s;
  float t;
};
FacePoint project(const std::array<float, 3>& direction);
// Moves the texel one step beyond an edge to the next face. Both must not be beyond.
void cross_edge(u32& face, s32& x, s32& y, s32 size);

// With the texture's bias and clamps.
s32 level_of_detail(const Texture& texture, const Query& query, unsigned lane);

// As stored, but 32 bits wide: an integer is extended, and a half is a float.
using Texels = std::array<Lanes<u32>, 4>;
using Texel = std::array<u32, 4>;

// What a compressed format is decoded to. Any other stays as it is.
TexelFormat decoded_format(TexelFormat format);
Texel decode_block(TexelFormat format, const std::byte* block, unsigned place);
Texel decode_bc6(std::array<u64, 2> block, unsigned place, bool is_signed);
Texel decode_bc7(std::array<u64, 2> block, unsigned place);

// Every lane's element must be in `memory`.
void read_texels(const Texture& texture, const std::byte* memory, const Tap& tap, Texels& texels);
// Turn stored values into results. The format is a decoded one.
void convert(TexelFormat format, unsigned channel, bool gathers, Lanes<u32>& values);
void blend(TexelFormat format, unsigned channel, const Footprint& footprint, const Texels* texels,
           Lanes<u32>& results);

// What a formatted store or a border makes of a float, for a channel of that many bits.
u32 to_half_toward_zero(u32 bits);
u32 to_fraction(float value, unsigned bits, bool is_signed);

// Calls an inline function, compiled for the processor's vectors if it has them.
template <auto function, class... Arguments>
CUWELD_VECTORS void call_with_vectors(Arguments&... arguments) {
  function(arguments...);
}
template <auto function, class... Arguments>
CUWELD_SELDOM void call_without_vectors(Arguments&... arguments) {
  function(arguments...);
}
template <auto function, class... Arguments>
void call_vectorised(Arguments&... arguments) {
  platform::has_vectors ? call_with_vectors<function>(arguments...)
                        : call_without_vectors<function>(arguments...);
}

}  // namespace cuweld::emulator::texturing
