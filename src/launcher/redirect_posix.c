// An LD_AUDIT library that has the loader take the emulator's driver and libraries wherever
// NVIDIA's are asked for, by name or by path. Preloading them would also satisfy a module that
// links none. It uses no C library: the loader would load a second one for it.
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <sys/syscall.h>

#define EXPORT __attribute__((visibility("default")))

enum { kLongestValue = 1 << 16 };

// CUWELD_RUN_LIBRARIES: paths. Here each ends in a null, and an empty one is the last.
static char libraries[kLongestValue];
// CUWELD_RUN_COMPILE: the script that makes one of those, if it is not there yet.
static char compile_script[kLongestValue];
static char** first_variables;

static const char* after_prefix(const char* text, const char* prefix) {
  while (*prefix != '\0' && *text == *prefix) ++text, ++prefix;
  return *prefix == '\0' ? text : 0;
}

static const char* file_name(const char* path) {
  const char* name = path;
  for (; *path != '\0'; ++path) name = *path == '/' ? path + 1 : name;
  return name;
}

static void copy_value(char* copy, const char* variable, const char* start, char separator) {
  const char* const value = after_prefix(variable, start);
  for (unsigned i = 0; value != 0 && value[i] != '\0' && i + 2 < kLongestValue; ++i) {
    copy[i] = (char)(value[i] == separator ? '\0' : value[i]);
  }
}

__attribute__((constructor)) static void read_variables(int count, char** words, char** variables) {
  (void)count, (void)words;
  for (first_variables = variables; *variables != 0; ++variables) {
    copy_value(libraries, *variables, "CUWELD_RUN_LIBRARIES=", ':');
    copy_value(compile_script, *variables, "CUWELD_RUN_COMPILE=", '\0');
  }
}

#ifdef __x86_64__
static long system_call(long number, long first, long second, long third) {
  register long fourth __asm__("r10") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(fourth)
                   : "rcx", "r11", "memory");
  return number;
}

static void compile_if_missing(char* library) {
  if (*compile_script == '\0' || system_call(SYS_access, (long)library, 0, 0) == 0) return;
  const long child = system_call(SYS_fork, 0, 0, 0);
  if (child == 0) {
    char* const words[] = {"/bin/sh", compile_script, library, 0};
    system_call(SYS_execve, (long)words[0], (long)words, (long)first_variables);
    system_call(SYS_exit_group, 1, 0, 0);
  }
  while (child > 0 && system_call(SYS_wait4, child, 0, 0) == -EINTR) continue;
}
#else
static void compile_if_missing(char* library) { (void)library; }
#endif

EXPORT unsigned la_version(unsigned version) { return version; }

// NOLINTNEXTLINE(readability-non-const-parameter)
EXPORT char* la_objsearch(const char* name, uintptr_t* asker, unsigned stage) {
  const char* const wanted = file_name(name);
  // The emulator's cuRAND loads NVIDIA's, and that must not meet the emulator's driver.
  const char* const asker_name = file_name(((const struct link_map*)*asker)->l_name);
  if (stage != LA_SER_ORIG ||
      (after_prefix(asker_name, "libcurand.so") && !after_prefix(wanted, "libcuweld-"))) {
    return (char*)name;
  }
  const char* end = wanted;
  while (*end != '\0') ++end;
  for (char* library = libraries; *library != '\0';) {
    const char* const rest = after_prefix(file_name(library), wanted);
    // libcuda.so means libcuda.so.1.
    if (rest != 0 && (*rest == '\0' || (end - wanted > 3 && after_prefix(end - 3, ".so")))) {
      compile_if_missing(library);
      return library;
    }
    while (*library++ != '\0') continue;
  }
  return (char*)name;
}
