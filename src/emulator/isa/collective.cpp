// What the lanes of a warp, or the threads of a block, do together.
#include <algorithm>

#include "emulator/isa/cluster.hpp"
#include "emulator/machine/block.hpp"

namespace cuweld::emulator {
namespace {

using ptx::b32;
using ptx::pred;

Mask members(Warp& warp, const Op& op, unsigned lane, const Exchange& exchange) {
  return warp.lanes<u32>(op.source(member_mask_source))[lane] & exchange.present;
}

void set_result(Warp& warp, const Op& op, unsigned index, unsigned lane, u32 value) {
  warp.lanes<u32>(op.result(index))[lane] = value;
}

Op& emit_collective(Translator& t, Collective collective, Translator::Values results,
                    Translator::Values sources) {
  const auto join = [](Warp& warp, const Op& op, Mask mask) { warp.join_collective(op, mask); };
  Op& op = t.emit(join, results, sources);
  op.collective = collective;
  op.flow = Flow::opaque;
  return op;
}

Value active_mask(Translator& t) {
  const auto read_mask = [](Warp& warp, const Op& op, Mask mask) {
    for (const unsigned lane : EachLane{mask}) set_result(warp, op, 0, lane, mask);
  };
  const Value mask = t.temporary(false);
  t.emit(read_mask, {mask});
  return mask;
}

// Before sm_70 there was no member mask.
Value member_mask(Translator& t, std::size_t index) {
  return t.take("sync") ? t.source(index, b32) : active_mask(t);
}

void translate_activemask(Translator& t) { t.assign(0, active_mask(t), t.take_type()); }

enum class Shuffle { up, down, butterfly, index };

// Reads all its operands before it writes, since a result may be in the row of one.
template <Shuffle mode>
CUWELD_INLINE void shuffle(Warp& warp, const Op& op, Mask mask, const Exchange& exchange) {
  const u32* const member_masks = warp.lanes<u32>(op.source(member_mask_source));
  const u32* const distances = warp.lanes<u32>(op.source(2));
  const u32* const shapes = warp.lanes<u32>(op.source(3));
  const Mask present = exchange.present;
  u32 sources[warp_size];
  u32 in_range[warp_size];
  u32 absent[warp_size];
  u32 values[warp_size];
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const auto own = static_cast<int>(lane_numbers<u32>[lane]);
    const auto b = static_cast<int>(distances[lane] & 31);
    const auto c = static_cast<int>(shapes[lane] & 0x1f1f);
    const int segment = c >> 8;
    const int limit = (own & segment) | (c & 31 & ~segment);
    const int wanted = mode == Shuffle::up          ? own - b
                       : mode == Shuffle::down      ? own + b
                       : mode == Shuffle::butterfly ? own ^ b
                                                    : (own & segment) | (b & ~segment);
    const bool valid = mode == Shuffle::up ? wanted >= limit : wanted <= limit;
    in_range[lane] = valid;
    sources[lane] = static_cast<u32>(valid ? wanted : own);
    absent[lane] = ~(member_masks[lane] & present) >> sources[lane] & 1;
  }
  for (unsigned lane = 0; lane < warp_size; ++lane) values[lane] = exchange.values[sources[lane]];
  blend(warp.lanes<u32>(op.result()), values, mask);
  if (op.result_count > 1) blend(warp.lanes<u32>(op.result(1)), in_range, mask);
  for (const unsigned lane : EachLane{exchange.undefined == 0 ? 0 : mask}) {
    if (has_lane(exchange.undefined, sources[lane])) {
      warp.set_tag(op.result(), lane, exchange.tags[sources[lane]]);
    }
  }
  if (const Mask lanes = nonzero_lanes(absent) & mask) {
    warp.block().tell(WarpObserver::collectives, &WarpObserver::read_absent_lanes, warp, op, lanes,
                      sources);
  }
}

template <Shuffle mode>
Collective shuffle_handler() {
  struct Handlers {
    CUWELD_VECTORS static void with_vectors(Warp& warp, const Op& op, Mask mask,
                                            const Exchange& x) {
      shuffle<mode>(warp, op, mask, x);
    }
    CUWELD_SELDOM static void without(Warp& warp, const Op& op, Mask mask, const Exchange& x) {
      shuffle<mode>(warp, op, mask, x);
    }
  };
  return platform::has_vectors ? &Handlers::with_vectors : &Handlers::without;
}

void translate_shfl(Translator& t) {
  const int mode = t.take_one_of({"up", "down", "bfly", "idx"});
  require(mode >= 0 && t.take("b32"));
  const Value value = t.temporary(false);
  const Value in_range = t.temporary(false);
  const Collective handlers[] = {shuffle_handler<Shuffle::up>(), shuffle_handler<Shuffle::down>(),
                                 shuffle_handler<Shuffle::butterfly>(),
                                 shuffle_handler<Shuffle::index>()};
  const Translator::Values sources{member_mask(t, 4), t.source(1, b32), t.source(2, b32),
                                   t.source(3, b32)};
  const Operand& results = t.operand(0);
  const bool has_predicate =
      results.kind == Operand::Kind::pair && !t.is_discarded(results.parts[1]);
  Op& op = has_predicate ? emit_collective(t, handlers[mode], {value, in_range}, sources)
                         : emit_collective(t, handlers[mode], {value}, sources);
  op.flow = Flow::bits;
  if (!has_predicate) {
    return t.write(results.kind == Operand::Kind::pair ? results.parts[0] : results, value, b32);
  }
  t.assign_pair(0, value, b32, in_range);
}

void vote(Warp& warp, const Op& op, Mask mask, const Exchange& exchange) {
  const Mask ayes = nonzero_lanes(exchange.values);
  for (const unsigned lane : EachLane{mask}) {
    const Mask voters = members(warp, op, lane, exchange);
    const Mask ballot = ayes & voters;
    const u32 outcomes[] = {ballot == voters, ballot != 0, ballot == voters || ballot == 0, ballot};
    set_result(warp, op, 0, lane, outcomes[op.immediate]);
  }
}

void translate_vote(Translator& t) {
  const int mode = t.take_one_of({"all", "any", "uni", "ballot"});
  require(mode >= 0);
  const Value result = t.temporary(false);
  emit_collective(t, vote, {result}, {member_mask(t, 2), t.source(1, pred)}).immediate =
      static_cast<u64>(mode);
  t.assign(0, result, t.take_type());
}

void match(Warp& warp, const Op& op, Mask mask, const Exchange& exchange) {
  const bool needs_all = op.immediate != 0;
  for (const unsigned lane : EachLane{mask}) {
    const Mask group = members(warp, op, lane, exchange);
    Mask same = 0;
    for (const unsigned other : EachLane{group}) {
      const bool equal = exchange.values[other] == exchange.values[lane] &&
                         (op.access.element_bytes != 8 ||
                          exchange.upper_halves[other] == exchange.upper_halves[lane]);
      same |= Mask{equal} << other;
    }
    set_result(warp, op, 0, lane, needs_all && same != group ? 0 : same);
    set_result(warp, op, 1, lane, same == group);
  }
}

void translate_match(Translator& t) {
  const int mode = t.take_one_of({"any", "all"});
  require(mode >= 0);
  const Value value = t.source(1, t.take_type());
  const Value lanes = t.temporary(false);
  const Value all = t.temporary(false);
  Op& op = emit_collective(t, match, {lanes, all}, {member_mask(t, 2), value});
  op.immediate = static_cast<u64>(mode);
  op.access.element_bytes = value.wide ? 8 : 4;
  t.assign_pair(0, lanes, b32, all);
}

enum class Reduction { add, min, max, bit_and, bit_or, bit_xor };

void reduce(Warp& warp, const Op& op, Mask mask, const Exchange& exchange) {
  Mask reduced = 0;
  u32 result = 0;
  for (const unsigned lane : EachLane{mask}) {
    const Mask group = members(warp, op, lane, exchange);
    if (group != reduced && group != 0) {
      reduced = group;
      result = exchange.values[first_lane(group)];
      for (const unsigned other : EachLane{group & (group - 1)}) {
        const u32 value = exchange.values[other];
        const u32 outcomes[] = {result + value, std::min(result, value), std::max(result, value),
                                result & value, result | value,          result ^ value};
        result = outcomes[op.immediate];
      }
    }
    set_result(warp, op, 0, lane, result);
  }
}

// Gives floats keys in unsigned order, with a NaN at the end that wins only if it is to spread.
Value reduce_reals(Translator& t, Reduction operation) {
  const auto to_key = [](u32 bits, u32 kept, u32 nan_key) {
    if ((bits & 0x7fff'ffff) > 0x7f80'0000) return nan_key;
    return (bits & kept) >> 31 != 0 ? ~bits : bits | 0x8000'0000;
  };
  const auto from_key = [](u32 key) -> u32 {
    if (key == 0) return 0x7fff'ffff;
    return key >> 31 != 0 ? key & 0x7fff'ffff : ~key;
  };
  require(operation == Reduction::min || operation == Reduction::max);
  const Value kept = t.constant(t.take("abs") ? 0x7fff'ffffU : ~0U);
  const Value nan_key = t.constant(t.take("NaN") == (operation == Reduction::max) ? ~0U : 0U);
  const Value key = t.map(to_key, t.source(1, ptx::f32), kept, nan_key);
  const Value result = t.temporary(false);
  emit_collective(t, reduce, {result}, {member_mask(t, 2), key}).immediate =
      static_cast<u64>(operation);
  return t.map(from_key, result);
}

void translate_redux(Translator& t) {
  const int found = t.take_one_of({"add", "min", "max", "and", "or", "xor"});
  const auto operation = static_cast<Reduction>(found);
  const Type type = t.take_type();
  if (type == ptx::f32) return t.assign(0, reduce_reals(t, operation), type);
  require(found >= 0 && type.bits == 32 && !type.is_float());
  // Flipping the sign bit puts signed values in unsigned order.
  const bool flips =
      type.is_signed() && (operation == Reduction::min || operation == Reduction::max);
  const auto flip = [&](Value value) {
    return flips ? t.map([](u32 a) { return a ^ 0x8000'0000; }, value) : value;
  };
  const Value result = t.temporary(false);
  emit_collective(t, reduce, {result}, {member_mask(t, 2), flip(t.source(1, type))}).immediate =
      static_cast<u64>(found);
  t.assign(0, flip(result), type);
}

void elect(Warp& warp, const Op& op, Mask mask, const Exchange& exchange) {
  for (const unsigned lane : EachLane{mask}) {
    const unsigned leader = first_lane(members(warp, op, lane, exchange));
    set_result(warp, op, 0, lane, leader);
    set_result(warp, op, 1, lane, leader == lane);
  }
}

void translate_elect(Translator& t) {
  const Value leader = t.temporary(false);
  const Value is_leader = t.temporary(false);
  emit_collective(t, elect, {leader, is_leader}, {member_mask(t, 1)});
  t.assign_pair(0, leader, b32, is_leader);
}

void emit_barrier(Translator& t, BarrierKind kind, Translator::Values results,
                  Translator::Values sources) {
  const auto join = [](Warp& warp, const Op& op, Mask mask) { warp.join_barrier(op, mask); };
  const bool aligned = t.opcode() == "bar" || t.has("aligned");
  Op& op = t.emit(join, results, sources);
  op.immediate = static_cast<u64>(kind) | (aligned ? aligned_barrier : 0);
  op.role = Role::barrier;
}

void translate_barrier(Translator& t) {
  const Value zero = t.constant(0U);
  t.take("cta");
  t.take("aligned");
  if (t.take("warp")) {
    emit_collective(t, [](Warp&, const Op&, Mask, const Exchange&) {}, {}, {member_mask(t, 0)});
  } else if (t.take("cluster")) {
    translate_cluster_barrier(t);
  } else if (t.take("red")) {
    const int operation = t.take_one_of({"popc", "and", "or"});
    require(operation >= 0);
    const bool counted = t.operand_count() > 3;
    const Value result = t.temporary(false);
    emit_barrier(
        t, static_cast<BarrierKind>(static_cast<int>(BarrierKind::count) + operation), {result},
        {t.source(1, b32), counted ? t.source(2, b32) : zero, t.source(counted ? 3 : 2, pred)});
    t.assign(0, result, t.take_type());
  } else {
    const int kind = t.take_one_of({"sync", "arrive"});
    require(kind >= 0);
    emit_barrier(t, static_cast<BarrierKind>(kind), {},
                 {t.source(0, b32), t.operand_count() > 1 ? t.source(1, b32) : zero});
  }
}

constexpr Definition collective_definitions[] = {
    {"activemask", translate_activemask},
    {"shfl", translate_shfl},
    {"vote", translate_vote},
    {"match", translate_match},
    {"redux", translate_redux},
    {"elect", translate_elect},
    {"bar", translate_barrier, Flow::opaque},
    {"barrier", translate_barrier, Flow::opaque},
};

}  // namespace

std::span<const Definition> collective_instructions() { return collective_definitions; }

}  // namespace cuweld::emulator
