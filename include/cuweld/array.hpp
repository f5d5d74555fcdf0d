// A typed view of device memory: the parameter type of functions that take arrays from Python.
// Free of Python, so .cu files may include it and kernels may take it by value.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "cuweld/dtype.hpp"
#include "cuweld/error.hpp"
#include "cuweld/shape.hpp"

namespace cuweld {
namespace detail {

[[noreturn]] CUWELD_OUT_OF_LINE void refuse_dtype(const DType* expected, int count, DType actual) {
  std::string text = "expected an array of ";
  for (int index = 0; index < count; ++index) {
    if (index > 0) text += index + 1 < count ? ", " : " or ";
    text += dtype_name(expected[index]);
  }
  throw DTypeError(text.append(", got ").append(dtype_name(actual)));
}

CUWELD_OUT_OF_LINE void require_rank(int expected, const Shape& shape) {
  if (expected == shape.ndim()) return;
  std::string text;
  append(text, "expected a %d-D array, got one of shape %s", expected, to_string(shape).c_str());
  throw std::invalid_argument(text);
}

template <class = void>
CUWELD_ONCE void require_equal(const Shape& first, const Shape& other) {
  if (first == other) return;
  std::string text;
  append(text, "expected arrays of the same shape, got %s and %s", to_string(first).c_str(),
         to_string(other).c_str());
  throw std::invalid_argument(text);
}
#ifdef CUWELD_DETAIL_HAS_INSTANCES
extern template void require_equal<>(const Shape&, const Shape&);
#endif

}  // namespace detail

// T is const for an input, and void for any dtype. The view does not own the memory, and one that
// came from Python is valid until the function returns.
template <class T, int Rank = any_rank, Layout Order = Layout::row_major>
class Array {
  static_assert(Rank >= any_rank && Rank <= max_rank, "the rank is 0 to 16, or cuweld::any_rank");

 public:
  using Element = T;
  using Reference = std::add_lvalue_reference_t<T>;

  // Views gapless memory.
  Array(T* data, const Shape& shape, cudaStream_t stream = cudaStreamLegacy)
      : Array(data, dtype_of<T>, shape, nullptr, stream) {}

  // Strides count elements; null stands for gapless.
  Array(T* data, DType dtype, const Shape& shape, const std::int64_t* strides, cudaStream_t stream)
      : data_(data), size_(shape.size()), stream_(stream), ndim_(shape.ndim()), dtype_(dtype) {
    if constexpr (Rank != any_rank) detail::require_rank(Rank, shape);
    if constexpr (!std::is_void_v<T>) {
      constexpr DType expected = dtype_of<T>;
      if (dtype != expected) detail::refuse_dtype(&expected, 1, dtype);
    }
    if (strides == nullptr) detail::fill_strides(shape, Order, 1, strides_);
    for (int axis = 0; axis < ndim(); ++axis) {
      extents_[axis] = shape[axis];
      if (strides != nullptr) strides_[axis] = strides[axis];
    }
  }

  // Converts to a view that promises less: const, any dtype, any rank or any strides.
  template <class U, int R, Layout L,
            std::enable_if_t<std::is_convertible_v<U*, T*> && (Rank == R || Rank == any_rank) &&
                                 (Order == L || Order == Layout::strided),
                             int> = 0>
  Array(const Array<U, R, L>& other)
      : Array(other.data(), other.dtype(), other.shape(), other.strides(), other.stream()) {}

  [[nodiscard]] CUWELD_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] CUWELD_HOST_DEVICE std::int64_t size() const { return size_; }
  [[nodiscard]] CUWELD_HOST_DEVICE bool empty() const { return size_ == 0; }
  [[nodiscard]] CUWELD_HOST_DEVICE int ndim() const { return Rank == any_rank ? ndim_ : Rank; }
  [[nodiscard]] CUWELD_HOST_DEVICE std::int64_t shape(int axis) const { return extents_[axis]; }
  [[nodiscard]] CUWELD_HOST_DEVICE std::int64_t stride(int axis) const { return strides_[axis]; }
  [[nodiscard]] CUWELD_HOST_DEVICE const std::int64_t* strides() const { return strides_; }
  [[nodiscard]] CUWELD_HOST_DEVICE DType dtype() const { return dtype_; }
  [[nodiscard]] Shape shape() const { return {extents_, ndim()}; }

  // Where to queue all work on this array. The arrays of one call share it.
  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  // The same view with its element type filled in. Throws DTypeError if the dtype differs.
  template <class U>
  [[nodiscard]] auto as() const {
    using Typed = std::conditional_t<std::is_const_v<T>, const U, U>;
    return Array<Typed, Rank, Order>(static_cast<Typed*>(data_), dtype_, shape(), strides_,
                                     stream_);
  }

  // The element at this position in row-major order, whatever the layout. For kernels.
  CUWELD_HOST_DEVICE Reference operator[](std::int64_t position) const {
    if constexpr (Order == Layout::row_major) {
      return data_[position];
    } else {
      std::int64_t offset = 0;
      for (int axis = ndim() - 1; axis > 0; --axis) {
        offset += position % extents_[axis] * strides_[axis];
        position /= extents_[axis];
      }
      return data_[ndim() == 0 ? 0 : offset + position * strides_[0]];
    }
  }

  // The element at one index per axis. For kernels.
  template <class... Index>
  CUWELD_HOST_DEVICE Reference operator()(Index... indices) const {
    static_assert(Rank == any_rank || Rank == static_cast<int>(sizeof...(Index)),
                  "give one index per axis");
    std::int64_t offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset += static_cast<std::int64_t>(indices) * strides_[axis++]), ...);
    return data_[offset];
  }

 private:
  static constexpr int capacity = Rank == any_rank ? max_rank : Rank + (Rank == 0 ? 1 : 0);

  T* data_;
  std::int64_t size_;
  std::int64_t extents_[capacity];  // Unused axes are left unset, since every call would pay.
  std::int64_t strides_[capacity];
  cudaStream_t stream_;
  int ndim_;
  DType dtype_;
};

// Throws std::invalid_argument (ValueError in Python), naming the shapes, unless all are equal.
template <class First, class... Others>
void require_same_shape(const First& first, const Others&... others) {
  (detail::require_equal(first.shape(), others.shape()), ...);
}

}  // namespace cuweld
