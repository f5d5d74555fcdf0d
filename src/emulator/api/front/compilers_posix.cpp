// Programs load the cubins of NVRTC and nvJitLink, and a cubin carries its PTX only if it was made
// with line information. Preloaded, these functions ask for that.
#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <initializer_list>

#include "emulator/platform/exports.hpp"

namespace cuweld::emulator {
namespace {

using Compiler = int(void* subject, int option_count, const char* const* options);

// As that library and those that it needs define it.
Compiler* defined_for(const char* library, const char* name) {
  void* const loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (loaded == nullptr) return nullptr;
  void* const function = dlsym(loaded, name);
  dlclose(loaded);
  Dl_info theirs;
  Dl_info ours;
  const bool is_real = dladdr(function, &theirs) != 0 &&
                       dladdr(reinterpret_cast<void*>(&defined_for), &ours) != 0 &&
                       theirs.dli_fbase != ours.dli_fbase;
  return is_real ? reinterpret_cast<Compiler*>(function) : nullptr;
}

// The caller's own first, since a process may have two versions. RTLD_NEXT misses private ones.
Compiler* real_function(const char* name, const char* caller) {
  Dl_info info;
  Compiler* function = dladdr(caller, &info) != 0 ? defined_for(info.dli_fname, name) : nullptr;
  const link_map* library = nullptr;
  dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&library));
  for (; function == nullptr && library != nullptr; library = library->l_next) {
    function = defined_for(library->l_name, name);
  }
  return function;
}

bool keeps_ptx(const char* option) {
  for (const char* known : {"-G", "--device-debug", "-g", "-lineinfo", "--generate-line-info"}) {
    if (option != nullptr && std::strcmp(option, known) == 0) return true;
  }
  return false;
}

int with_line_information(Compiler* compile, void* subject, int count, const char* const* options) {
  constexpr int internal_error = 6;
  constexpr int max_options = 4096;
  if (compile == nullptr) return internal_error;
  if (count < 0 || count >= max_options || (count != 0 && options == nullptr)) {
    return compile(subject, count, options);
  }
  const char* more[max_options];
  for (int i = 0; i < count; ++i) {
    if (keeps_ptx(options[i])) return compile(subject, count, options);
    more[i] = options[i];
  }
  more[count] = "-lineinfo";
  return compile(subject, count + 1, more);
}

}  // namespace

#define COMPILER(name)                                                                          \
  CUWELD_EXPORT int name(void* subject, int count, const char* const* options) {                \
    return with_line_information(real_function(#name, CUWELD_RETURN_ADDRESS()), subject, count, \
                                 options);                                                      \
  }
COMPILER(nvrtcCompileProgram)
COMPILER(nvJitLinkCreate)
// nvJitLink.h calls the one of its own version.
// clang-format off
#define LINKERS(major) \
  COMPILER(__nvJitLinkCreate_##major##_0) COMPILER(__nvJitLinkCreate_##major##_1) \
  COMPILER(__nvJitLinkCreate_##major##_2) COMPILER(__nvJitLinkCreate_##major##_3) \
  COMPILER(__nvJitLinkCreate_##major##_4) COMPILER(__nvJitLinkCreate_##major##_5) \
  COMPILER(__nvJitLinkCreate_##major##_6) COMPILER(__nvJitLinkCreate_##major##_7) \
  COMPILER(__nvJitLinkCreate_##major##_8) COMPILER(__nvJitLinkCreate_##major##_9)
// clang-format on
LINKERS(12)
LINKERS(13)

}  // namespace cuweld::emulator
