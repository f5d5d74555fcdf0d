// Everything that the emulator asks of the operating system or the compiler.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "emulator/platform/exports.hpp"

namespace cuweld::emulator::platform {

// A path, because that type holds any text of the system without loss.
std::optional<std::filesystem::path> environment(const std::string& name);

// The processors that this process may use, which in a container is fewer than the machine has.
unsigned processor_count();

long process_id();

// True once the system has stopped all other threads, so that waiting for one would hang.
bool other_threads_are_gone();

// Keeps this library mapped until the process ends: its threads may outlive its last user.
void pin_library();

void break_into_debugger();

// One write that other threads and processes cannot split.
void append_to_file(const std::filesystem::path& file, std::string_view text);

}  // namespace cuweld::emulator::platform
