// CUDA errors as C++ exceptions. Free of Python, so .cu files may include it.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "cuweld/detail/hints.hpp"
#include "cuweld/detail/library_status.hpp"

#define CUWELD_DETAIL_QUOTE(text) #text
#define CUWELD_DETAIL_EXPAND_AND_QUOTE(text) CUWELD_DETAIL_QUOTE(text)

// cuweld's CMake functions define CUWELD_CUDA_ARCHITECTURES.
#ifdef CUWELD_CUDA_ARCHITECTURES
#define CUWELD_DETAIL_ARCHITECTURES CUWELD_DETAIL_EXPAND_AND_QUOTE(CUWELD_CUDA_ARCHITECTURES)
#else
#define CUWELD_DETAIL_ARCHITECTURES ""
#endif

// Throws cuweld::CudaError unless the expression gives success: a status of the runtime, the
// driver, cuBLAS, cuFFT, cuRAND, cuSOLVER, cuSPARSE or NVRTC.
#define CUWELD_CHECK(...) \
  ::cuweld::detail::check((__VA_ARGS__), #__VA_ARGS__, CUWELD_DETAIL_ARCHITECTURES)

namespace cuweld {

// Modules that share a Boost.Python catch each other's exceptions by name: rename this namespace
// whenever the members of CudaError change.
inline namespace error_abi_2 {

// Reaches Python as CudaError. what() holds the name, the failed operation and the hint.
class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t code, const char* operation,
            const char* architectures = CUWELD_DETAIL_ARCHITECTURES)
      : CudaError({"runtime", detail::error_name(code), code, code}, operation,
                  detail::hint_for(code, architectures)) {}

  CudaError(const detail::Status& status, const char* operation, const std::string& hint)
      : std::runtime_error(message(status, operation, hint)), status_(status), hint_(hint) {}

  // For a library's status, the runtime's nearest error.
  [[nodiscard]] cudaError_t code() const noexcept { return status_.nearest; }
  [[nodiscard]] const char* library() const noexcept { return status_.library; }
  [[nodiscard]] int status() const noexcept { return status_.number; }
  [[nodiscard]] const char* name() const noexcept { return status_.name; }
  [[nodiscard]] const char* hint() const noexcept { return hint_.what(); }

 private:
  static std::string message(const detail::Status& status, const char* operation,
                             const std::string& hint) {
    const cudaError_t code = status.nearest;
    std::string text;
    detail::append(text, "%s (%d) in %.200s", status.name, status.number, operation);
    if (code != cudaErrorUnknown) {
      text.append(": ").append(detail::text_or(cudaGetErrorString(code), "no description"));
    }
    text.append("\n").append(hint);
    if (const char* report = detail::emulator_report(code)) text.append("\n").append(report);
    return text;
  }

  detail::Status status_;
  std::runtime_error hint_;  // A string whose copies cannot throw.
};

}  // namespace error_abi_2

// An array has a dtype that the function does not handle. Reaches Python as TypeError.
class DTypeError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

namespace detail {

template <class = void>
[[noreturn]] CUWELD_ONCE void throw_cuda_error(cudaError_t code, const char* operation,
                                               const char* architectures) {
  cudaGetLastError();  // Or the next call would be blamed for this error too.
  throw CudaError(code, operation, architectures);
}
#ifdef CUWELD_DETAIL_HAS_INSTANCES
extern template void throw_cuda_error<>(cudaError_t, const char*, const char*);
#endif

CUWELD_IN_LINE void check(cudaError_t code, const char* operation,
                          const char* architectures = CUWELD_DETAIL_ARCHITECTURES) {
  if (code != cudaSuccess) throw_cuda_error(code, operation, architectures);
}

[[noreturn]] CUWELD_OUT_OF_LINE void throw_library_error(const Status& status,
                                                         const char* operation,
                                                         const char* architectures) {
  std::string hint;
  if (status.nearest == cudaErrorUnknown) {
    append(hint, "See %s's documentation of this call and status.", status.library);
  } else {
    hint = hint_for(status.nearest, architectures);
  }
  throw CudaError(status, operation, hint);
}

// Success is 0 in every library.
template <class S, class = decltype(detail::describe(S()))>
void check(S status, const char* operation, const char* architectures) {
  if (status != S()) throw_library_error(detail::describe(status), operation, architectures);
}

}  // namespace detail
}  // namespace cuweld
