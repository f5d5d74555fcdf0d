// Compiled once into a module, so that its CUDA sources need not each compile these functions.
#include <cuweld/device_array.hpp>

namespace cuweld::detail {

template void throw_cuda_error<>(cudaError_t, const char*, const char*);
template void require_equal<>(const Shape&, const Shape&);
template Allocation* allocate<>(const Shape&, DType);
template void release<>(Allocation*);

}  // namespace cuweld::detail
