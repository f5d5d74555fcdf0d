// The way from a library of names to the device's library, which lies in the same folder.
#pragma once

#include "emulator/api/call.hpp"
#include "emulator/platform/exports.hpp"

namespace cuweld::emulator {

std::uintptr_t pass_to_device(const Call& call);

}  // namespace cuweld::emulator

// Defines an export. x86-64 and AArch64 pass all but floating-point numbers to a variadic function
// as they do to any other, so only the type of the first argument is needed.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUWELD_FORWARD(symbol, First, name, cuda_major, per_thread, driver_symbol)                \
  CUWELD_EXPORT std::uintptr_t symbol(First first, ...) {                                         \
    std::va_list others;                                                                          \
    va_start(others, first);                                                                      \
    const std::uintptr_t result = pass_to_device(                                                 \
        {name, cuda_major, per_thread, CUWELD_RETURN_ADDRESS(), &first, &others, driver_symbol}); \
    va_end(others);                                                                               \
    return result;                                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
