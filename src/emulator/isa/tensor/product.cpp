#include "emulator/isa/tensor/product.hpp"

#include "emulator/isa/tensor/operands.hpp"
#include "emulator/isa/tensor/summation.hpp"

namespace cuweld::emulator {
namespace {

CUWELD_INLINE void read_reals(const Operands& x, const Fragment& fragment, unsigned first,
                              Element type, float* values) {
  u32 codes[most_reals];
  x.read(fragment, first, codes);
  const auto decode = [&](auto function) {
    const std::size_t count = fragment.places.size();
    for (std::size_t i = 0; i < count; ++i) values[i] = function(codes[i]);
  };
  switch (type) {
    case Element::f16:
      return decode([](u32 code) { return decode_half(code); });
    case Element::bf16:
      return decode([](u32 code) { return std::bit_cast<float>(code << 16); });
    case Element::tf32:
      return decode([](u32 code) { return std::bit_cast<float>(code >> 13 << 13); });
    case Element::e5m2:
      return decode([](u32 code) { return decode_half(code << 8); });
    case Element::e4m3:
      return decode([](u32 code) {
        const u32 magnitude = (code & 0x7f) == 0x7f ? 0x7fff : (code & 0x7f) << 7;
        return decode_half(magnitude | (code & 0x80) << 8) * 256;
      });
    default:
      return decode([](u32 code) { return std::bit_cast<float>(code); });
  }
}

// The 8-bit formats are widened to halves first.
int least_exponent(Element type) {
  return type == Element::bf16 || bits_of(type) == 32 ? -126 : -14;
}

// Whether they are all zero, or within so many powers of two of one.
CUWELD_INLINE bool are_within(const float* values, std::size_t count, u32 reach) {
  u32 strays = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const u32 magnitude = std::bit_cast<u32>(values[i]) & 0x7fff'ffff;
    strays |= magnitude - ((127 - reach) << 23) >= 2 * reach << 23 ? magnitude : 0;
  }
  return strays == 0;
}

// Tests often multiply small whole numbers, whose sums need no rounding.
CUWELD_INLINE bool are_whole(const float* values, std::size_t count, float limit) {
  constexpr std::size_t at_once = 32;
  for (const float* const end = values + count; values != end; values += at_once) {
    u32 strays = 0;
    for (std::size_t i = 0; i < at_once; ++i) {
      const float size = std::abs(values[i]);
      strays |= u32{size + 0x1p23F - 0x1p23F != size} | u32{size > limit};
    }
    if (strays != 0) return false;
  }
  return true;
}

CUWELD_INLINE float round_to_half(double value) {
  return decode_half(encode_half(narrow_to_odd(value)));
}

template <class Real, unsigned columns>
CUWELD_INLINE void sum_aligned(const Operands& x, const float* a, const float* b, float* sums) {
  const Product& plan = x.plan;
  const unsigned terms = plan.a.columns;
  const unsigned step = std::min(terms, plan.terms_at_once);
  const int least = least_exponent(plan.a_type);
  const int least_of_sum = least_exponent(plan.sums_halves() ? Element::f16 : Element::f32);
  const std::size_t a_count = plan.a.places.size();
  const std::size_t b_count = plan.b.places.size();
  const std::size_t count = plan.d.places.size();
  s16 a_exponents[most_reals];
  s16 b_exponents[most_reals];
  for (std::size_t i = 0; i < a_count; ++i) a_exponents[i] = exponent_of(a[i], least);
  for (std::size_t i = 0; i < b_count; ++i) b_exponents[i] = exponent_of(b[i], least);
  float chosen_values[most_reals];
  s16 chosen_exponents[most_reals];
  double totals[most_sums];
  for (unsigned k = 0; k < terms; k += step) {
    for (unsigned row = 0; row < plan.a.rows; ++row) {
      const Terms rows = x.is_sparse() ? Terms{x.partners(row, b, chosen_values),
                                               x.partners<s16>(row, b_exponents, chosen_exponents)}
                                       : Terms{b, b_exponents};
      add_aligned<Real, columns>({a + row * terms + k, a_exponents + row * terms + k},
                                 {rows.values + k * columns, rows.exponents + k * columns}, step,
                                 sums + row * columns, least_of_sum, totals + row * columns);
    }
    if (plan.sums_halves()) {
      for (std::size_t i = 0; i < count; ++i) sums[i] = round_to_half(totals[i]) + 0.0F;
    } else if (sizeof(Real) == 4) {
      for (std::size_t i = 0; i < count; ++i) sums[i] = cut_normal_to_float(totals[i]);
    } else {
      for (std::size_t i = 0; i < count; ++i) sums[i] = cut_to_float(totals[i]);
    }
  }
}

// Of the terms from `first` up to `end`.
template <std::size_t columns, class T, class Add>
CUWELD_INLINE void sum_in_order(const Operands& x, const T* a, const T* b, T* sums, Add add,
                                std::size_t first, std::size_t end) {
  T chosen[most_reals];
  for (unsigned row = 0; row < x.plan.a.rows; ++row, a += x.plan.a.columns, sums += columns) {
    const T* const partners = x.partners(row, b, chosen);
    T totals[columns];
    for (std::size_t j = 0; j < columns; ++j) totals[j] = sums[j];
    for (std::size_t k = first; k < end; ++k) {
      for (std::size_t j = 0; j < columns; ++j) {
        totals[j] = add(a[k], partners[k * columns + j], totals[j]);
      }
    }
    for (std::size_t j = 0; j < columns; ++j) sums[j] = totals[j];
  }
}

template <std::size_t columns, class T, class Add>
CUWELD_INLINE void sum_in_order(const Operands& x, const T* a, const T* b, T* sums, Add add) {
  sum_in_order<columns>(x, a, b, sums, add, 0, x.plan.a.columns);
}

// The product is exact.
constexpr auto add_product = [](float p, float q, float sum) { return p * q + sum; };

template <unsigned columns>
struct Reals {
  CUWELD_INLINE static void on_tensor_core(const Operands& x, const float* a, const float* b,
                                           float* sums) {
    const Product& plan = x.plan;
    const std::size_t a_count = plan.a.places.size();
    const std::size_t b_count = plan.b.places.size();
    const std::size_t count = plan.d.places.size();
    // A sum of halves can overflow between two steps.
    const bool may_overflow = plan.sums_halves() && plan.terms_at_once < plan.a.columns;
    if (!plan.sums_halves() && are_whole(a, a_count, 256) && are_whole(b, b_count, 256) &&
        are_whole(sums, count, 0x1p23F)) {
      sum_in_order<columns>(x, a, b, sums, add_product);
      for (std::size_t i = 0; i < count; ++i) sums[i] += 0.0F;  // No zero is negative.
    } else if (!may_overflow && are_within(a, a_count, 40) && are_within(b, b_count, 40) &&
               are_within(sums, count, 100)) {
      sum_aligned<float, columns>(x, a, b, sums);
    } else {
      sum_any_aligned(x, a, b, sums);
    }
  }

  static void in_steps(const Operands& x, const float* a, const float* b, float* sums) {
    const Product& plan = x.plan;
    const std::size_t count = plan.d.places.size();
    for (unsigned k = 0; k < plan.a.columns; k += plan.terms_at_once) {
      float parts[most_sums];
      std::fill_n(parts, count, plan.sums_halves() ? -0.0F : 0.0F);
      sum_in_order<columns>(x, a, b, parts, add_product, k, k + plan.terms_at_once);
      for (std::size_t i = 0; i < count; ++i) sums[i] += parts[i];
    }
  }

  CUWELD_INLINE static void multiply(const Operands& x) {
    const Product& plan = x.plan;
    const std::size_t count = plan.d.places.size();
    const bool adds_c_last = plan.summation == Summation::aligned_then_c;
    float a[most_reals];
    float b[most_reals];
    float c[most_sums];
    float sums[most_sums];
    read_reals(x, plan.a, 0, plan.a_type, a);
    read_reals(x, plan.b, x.first_b, plan.b_type, b);
    read_reals(x, plan.c, x.first_c, plan.c_type, adds_c_last ? c : sums);
    if (adds_c_last) std::fill_n(sums, count, 0.0F);
    if (plan.summation == Summation::fused_then_c) {
      in_steps(x, a, b, sums);
    } else {
      on_tensor_core(x, a, b, sums);
    }
    for (std::size_t i = 0; adds_c_last && i < count; ++i) sums[i] += c[i];
    if (plan.d_type == Element::f16) {
      u16 codes[most_sums];
      for (std::size_t i = 0; i < count; ++i) codes[i] = static_cast<u16>(encode_half(sums[i]));
      return x.write(codes);
    }
    u32 codes[most_sums];
    for (std::size_t i = 0; i < count; ++i) codes[i] = std::bit_cast<u32>(canonical(sums[i]));
    x.write(codes);
  }

  static void sum_any_aligned(const Operands& x, const float* a, const float* b, float* sums) {
    sum_aligned<double, columns>(x, a, b, sums);
  }
};

struct Doubles {
  static constexpr unsigned columns = 8;

  CUWELD_INLINE static void multiply(const Operands& x) {
    const std::size_t count = x.plan.d.places.size();
    u64 a[most_sums];
    u64 b[most_sums];
    u64 sums[most_sums];
    x.read(x.plan.a, 0, a);
    x.read(x.plan.b, x.first_b, b);
    x.read(x.plan.c, x.first_c, sums);
    sum_in_order<columns>(x, a, b, sums, [](u64 p, u64 q, u64 sum) { return fused(p, q, sum); });
    u64 nans = 0;
    for (std::size_t i = 0; i < count; ++i) nans |= u64{std::isnan(real(sums[i]))};
    if (nans != 0) {
      x.read(x.plan.c, x.first_c, sums);
      sum_in_order<columns>(x, a, b, sums, with_the_hardwares_nan);
    }
    x.write(sums);
  }

  CUWELD_INLINE static double real(u64 bits) { return std::bit_cast<double>(bits); }
  CUWELD_INLINE static u64 fused(u64 p, u64 q, u64 sum) {
    return std::bit_cast<u64>(std::fma(real(p), real(q), real(sum)));
  }
  static u64 with_the_hardwares_nan(u64 p, u64 q, u64 sum) {
    for (const u64 bits : {q, sum, p}) {
      if (std::isnan(real(bits))) return bits | u64{1} << 51;
    }
    return fused(p, q, sum);
  }
};

template <unsigned columns>
struct Integers {
  CUWELD_INLINE static void read(const Operands& x, const Fragment& fragment, unsigned first,
                                 Element type, u32* values) {
    x.read(fragment, first, values);
    const u32 sign = type == Element::s8 ? 0x80 : type == Element::s4 ? 0x8 : 0;
    const std::size_t count = fragment.places.size();
    for (std::size_t i = 0; i < count; ++i) values[i] = (values[i] ^ sign) - sign;
  }

  CUWELD_INLINE static void multiply(const Operands& x) {
    const Product& plan = x.plan;
    u32 a[most_integers];
    u32 b[most_integers];
    u32 c[most_sums];
    u32 sums[most_sums] = {};
    read(x, plan.a, 0, plan.a_type, a);
    read(x, plan.b, x.first_b, plan.b_type, b);
    x.read(plan.c, x.first_c, c);
    if (plan.summation == Summation::unequal_bits) {
      sum_in_order<columns>(x, a, b, sums, [](u32 p, u32 q, u32 sum) { return (p ^ q) + sum; });
    } else {
      sum_in_order<columns>(x, a, b, sums, [](u32 p, u32 q, u32 sum) { return p * q + sum; });
    }
    const bool saturates = plan.summation == Summation::saturating;
    const std::size_t count = plan.d.places.size();
    for (std::size_t i = 0; i < count; ++i) {
      const u32 total = c[i] + sums[i];
      const bool overflows = ((total ^ c[i]) & (total ^ sums[i])) >> 31 != 0;
      sums[i] = saturates && overflows ? 0x7fff'ffff + (c[i] >> 31) : total;
    }
    x.write(sums);
  }
};

template <class Kind>
Handler handler() {
  struct Handlers {
    CUWELD_INLINE static void multiply(Warp& warp, const Op& op) {
      const Operands operands(warp, op);
      if (!warp.frame().undefined.empty()) operands.carry_tags();
      Kind::multiply(operands);
    }
    CUWELD_VECTORS static void with_vectors(Warp& warp, const Op& op, Mask /*mask*/) {
      multiply(warp, op);
    }
    CUWELD_SELDOM static void without(Warp& warp, const Op& op, Mask /*mask*/) {
      multiply(warp, op);
    }
  };
  return platform::has_vectors ? &Handlers::with_vectors : &Handlers::without;
}

}  // namespace

Handler handler_for(const Product& product) {
  if (product.d_type == Element::f64) return handler<Doubles>();
  const bool is_narrow = product.d.columns == 8;
  if (is_real(product.d_type)) return is_narrow ? handler<Reals<8>>() : handler<Reals<16>>();
  return is_narrow ? handler<Integers<8>>() : handler<Integers<16>>();
}

}  // namespace cuweld::emulator
