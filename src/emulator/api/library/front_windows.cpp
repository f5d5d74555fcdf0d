// Unlike the runtime's front, a library is built without the device's, and so cannot import from
// it.
#include <windows.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "emulator/api/front/front.hpp"

namespace cuweld::emulator {
namespace {

std::atomic<CallFunction*> device = nullptr;

CallFunction* load_device() {
  // Pinned, as queued work points into this library.
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<LPCWSTR>(&device), &self);
  HMODULE library = GetModuleHandleW(L"cuweld-device.dll");
  if (library == nullptr) {
    std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
    path.resize(GetModuleFileNameW(self, path.data(), static_cast<DWORD>(path.size())));
    library =
        LoadLibraryW(std::filesystem::path(path).replace_filename("cuweld-device.dll").c_str());
  }
  const auto function =
      library != nullptr ? GetProcAddress(library, "cuweld_emulator_call") : nullptr;
  if (function == nullptr) {
    std::fputs("cuweld emulator: its installation is incomplete: no cuweld-device.dll\n", stderr);
    std::abort();
  }
  return reinterpret_cast<CallFunction*>(reinterpret_cast<void (*)()>(function));
}

}  // namespace

std::uintptr_t pass_to_device(const Call& call) {
  if (device == nullptr) device = load_device();
  return (*device)(&call);
}

}  // namespace cuweld::emulator
