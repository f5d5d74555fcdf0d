// What an instruction's definition is written with: it reads modifiers and operands, and says
// what to compute. The ops that result are run for a whole warp at a time.
//
//   void translate_cnot(Translator& t) {
//     const Type type = t.take_type();
//     const auto is_zero = [](auto a) { return decltype(a){a == 0}; };
//     t.assign(0, t.map_bits(is_zero, t.source(1, type)), type);
//   }
//
// Assignments take effect after everything has been read. A modifier or an operand that the
// definition leaves untouched makes the instruction unsupported, so none can be ignored by mistake.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <stdexcept>

#include "emulator/isa/translation/lanewise.hpp"
#include "emulator/isa/translation/symbols.hpp"

namespace cuweld::emulator {

using ptx::Family;
using ptx::Operand;
using ptx::Space;
using ptx::Type;

class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};
// Throws Unsupported.
[[noreturn]] void refuse(const char* reason);
inline void require(bool condition, const char* reason = "this form is not implemented") {
  if (!condition) refuse(reason);
}

struct Value {
  Slot slot;
  bool wide = false;  // 64 bits.
};

struct Address {
  Value base;
  u64 offset = 0;
  Space space = Space::generic;  // Param is only for a kernel's parameter, named directly.
};

class Assembly;

class Translator {
 public:
  using Values = std::initializer_list<Value>;

  Translator(Assembly& assembly, const ptx::Instruction& instruction, Flow flow);
  void finish();

  // Modifiers. Each can be taken once.
  [[nodiscard]] std::string_view opcode() const { return instruction_.opcode; }
  [[nodiscard]] bool has(std::string_view modifier) const { return instruction_.has(modifier); }
  CUWELD_SELDOM bool take(std::string_view modifier);
  // The index of the choice that was found, or -1.
  CUWELD_SELDOM int take_one_of(std::initializer_list<std::string_view> choices);
  void take_all_starting(std::string_view prefix);
  std::optional<Type> take_optional_type();
  CUWELD_SELDOM Type take_type();
  Space take_space();
  unsigned take_vector_size();
  [[nodiscard]] u32 unused_bytes() const { return instruction_.unused_bytes; }

  // Operands.
  [[nodiscard]] std::size_t operand_count() const { return instruction_.operands.size(); }
  CUWELD_SELDOM const Operand& operand(std::size_t index);
  u64 integer(std::size_t index);
  // Whether an operand is a sink, or a register that no other instruction names.
  [[nodiscard]] bool is_discarded(const Operand& operand) const;
  bool is_predicate(std::size_t index);
  CUWELD_SELDOM Value read(const Operand& operand, Type type);
  Value source(std::size_t index, Type type) { return read(operand(index), type); }
  // With the bits above an 8- or 16-bit integer made definite.
  Value extended(std::size_t index, Type type) { return extend(source(index, type), type); }
  CUWELD_SELDOM void write(const Operand& operand, Value value, Type type);
  void assign(std::size_t index, Value value, Type type) { write(operand(index), value, type); }
  // For d|p; the predicate may have been left out.
  void assign_pair(std::size_t index, Value first, Type type, Value predicate);
  // A b128 counts as two 64-bit values.
  std::vector<Value> source_elements(std::size_t index, Type type, unsigned count);
  void assign_elements(std::size_t index, std::span<const Value> values, Type type);
  Address address(std::size_t index, Space space);
  Value generic_address(std::size_t index, Space space);
  Extent call_parameter(const Operand& operand);
  const Symbol* symbol(const Operand& operand);
  Value carry();
  void assign_carry(Value value);

  // Values.
  template <class T>
  Value constant(T value) {
    return constant_bits(to_lane(value), sizeof(T) == 8);
  }
  Value constant_bits(u64 bits, bool wide);
  Value temporary(bool wide);
  Value kernel_parameter(u32 offset, u32 bytes);
  Value extend(Value value, Type type);
  Value widen(Value value, bool is_signed);
  Value truncate(Value value);
  Value invert(Value predicate);

  // Applies a function without captures to each lane. It is run for inactive lanes too, so that
  // the loop can be vectorised: it must be defined for every input.
  template <class F, class... V>
  Value map(F /*function*/, V... sources) {
    return apply(Signature<decltype(&F::operator())>::template dense<F>, {sources...});
  }
  // For a costly function: runs only for the active lanes.
  template <class F, class... V>
  Value map_active(F /*function*/, V... sources) {
    return apply(Signature<decltype(&F::operator())>::template sparse<F>, {sources...});
  }
  // For generic functions whose arguments all have the same type.
  template <class T, class F, class... V>
  Value map_as(F /*function*/, V... sources) {
    using R = std::invoke_result_t<F, Same<T, V>...>;
    return apply(Lanewise<R, Same<T, V>...>::template dense<F>, {sources...});
  }
  template <class F, class... V>
  Value map_bits(F function, Value first, V... rest) {
    return first.wide ? map_as<u64>(function, first, rest...)
                      : map_as<u32>(function, first, rest...);
  }
  template <class F, class... V>
  Value map_integer(Type type, F function, Value first, V... rest) {
    if (!type.is_signed()) return map_bits(function, first, rest...);
    return first.wide ? map_as<s64>(function, first, rest...)
                      : map_as<s32>(function, first, rest...);
  }
  template <class F, class... V>
  Value map_real(F function, Value first, V... rest) {
    return first.wide ? map_as<double>(function, first, rest...)
                      : map_as<float>(function, first, rest...);
  }

  // For a handler that does the work of `map` by itself.
  CUWELD_SELDOM Value compute(Handler handler, bool wide, Values sources, u64 immediate = 0);
  // Changes how the op that has just made this value treats undefined ones.
  Value with_flow(Flow flow, Value value);
  // For everything else. The reference is valid until the next op is emitted.
  CUWELD_SELDOM Op& emit(Handler handler, std::span<const Value> results,
                         std::span<const Value> sources);
  CUWELD_SELDOM Op& emit(Handler handler, Values results = {}, Values sources = {});
  // Its immediate is the label, or an index into the function's branch tables.
  void emit_jump(Handler handler, u64 target, Values sources = {});
  Function& function();

 private:
  struct Assignment {
    Value destination;
    Value value;
  };

  // Not plain T: some versions of MSVC lose a pack that an alias does not use.
  template <class T, class Ignored>
  using Same = std::conditional_t<true, T, Ignored>;

  CUWELD_SELDOM Value apply(const LaneFunction& function, Values sources);
  Value register_value(const Operand& operand, unsigned half = 0);
  Value destination(const Operand& operand, unsigned half = 0);
  Value read_plain(const Operand& operand, Type type);
  Address locate(const Operand& operand);
  Value copy(Value destination, Value value);
  bool write_in_place(const Assignment& assignment);

  Assembly& assembly_;
  const ptx::Instruction& instruction_;
  const Flow flow_;
  const std::size_t first_op_;
  u64 taken_modifiers_ = 0;
  u64 taken_operands_ = 0;
  std::vector<Assignment> assignments_;
};

// Null if the operand names no special register.
std::optional<Value> special_register(Translator& t, const Operand& operand);

}  // namespace cuweld::emulator
