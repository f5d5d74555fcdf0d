// The device memory behind a DeviceArray, shared by C++, Python and DLPack consumers.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "cuweld/detail/device.hpp"
#include "cuweld/detail/memory_pool.hpp"
#include "cuweld/dtype.hpp"
#include "cuweld/shape.hpp"

namespace cuweld::detail {

// Modules built with different compilers and versions of cuweld pass these to each other: change
// the key whenever the members of Allocation or Shape change.
inline constexpr char allocation_abi_key[] = "_device_array_abi_2";

struct Allocation {
  std::atomic<std::int64_t> owners{1};
  void (*destroy)(Allocation*) = nullptr;  // Of the module whose heap and CUDA runtime made it.
  void* data = nullptr;
  MemoryPool* pool = nullptr;      // Only for destroy().
  cudaEvent_t last_use = nullptr;  // An event, since the stream may be destroyed before we are.
  Shape shape;
  int device = no_device;
  DType dtype = no_dtype;

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(shape.size()) * size_of(dtype);
  }

  Allocation* share() {
    ++owners;
    return this;
  }

  // In a capture these become nodes, and so order each launch of the graph.
  void wait(cudaStream_t stream) const {
    const DeviceScope scope(device);
    const unsigned flags = share_with_capture(stream) ? cudaEventWaitExternal : 0;
    CUWELD_CHECK(cudaStreamWaitEvent(stream, last_use, flags));
  }

  void record(cudaStream_t stream) const {
    const DeviceScope scope(device);
    const unsigned flags = share_with_capture(stream) ? cudaEventRecordExternal : 0;
    CUWELD_CHECK(cudaEventRecordWithFlags(last_use, stream, flags));
  }

  // Keeps the earlier uses too, such as another thread's on another stream.
  void add_use(cudaStream_t stream) const {
    wait(stream);
    record(stream);
  }

 private:
  inline bool share_with_capture(cudaStream_t stream) const;
};

// A graph's part in an allocation. CUDA ends it on a thread that may not call CUDA, so it then
// waits in a list for the next array to be made or dropped.
struct GraphShare {
  using List = std::atomic<GraphShare*>;

  Allocation* allocation;
  List* when_ended;
  GraphShare* next = nullptr;

  // Of memory that others may have used since, so that freeing it needs all the device's work.
  static List& used_elsewhere() {
    static List list{nullptr};
    return list;
  }
  // Of memory that was dropped during the capture. It can be freed even during another one.
  static List& dropped() {
    static List list{nullptr};
    return list;
  }

  static void CUDART_CB end(void* pointer) {
    auto* self = static_cast<GraphShare*>(pointer);
    List& list = *self->when_ended;
    self->next = list.load();
    while (!list.compare_exchange_weak(self->next, self)) {
    }
  }

  CUWELD_OUT_OF_LINE static cudaError_t give(Allocation* allocation, cudaGraph_t graph,
                                             List& list) {
    auto* share = new GraphShare{allocation->share(), &list};
    cudaUserObject_t object = nullptr;
    const cudaError_t status =
        cudaUserObjectCreate(&object, share, end, 1, cudaUserObjectNoDestructorSync);
    if (status == cudaSuccess)
      return cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
    end(share);
    return status;
  }

  template <class Destroy>
  static void release_all(List& list, Destroy destroy) {
    for (GraphShare* share = list.load() != nullptr ? list.exchange(nullptr) : nullptr;
         share != nullptr;) {
      if (--share->allocation->owners == 0) destroy(share->allocation);
      delete std::exchange(share, share->next);
    }
  }
};

inline bool Allocation::share_with_capture(cudaStream_t stream) const {
  cudaGraph_t graph = watch_capture(stream);
  if (graph == nullptr) return false;
  check(GraphShare::give(const_cast<Allocation*>(this), graph, GraphShare::used_elsewhere()),
        "giving an array to a graph");
  return true;
}

// Whether a capture is going on, whose graph may use the memory. Then it is not freed now.
CUWELD_OUT_OF_LINE bool leave_to_captures(Allocation* allocation) noexcept {
  MemoryPool* pool =
      allocation->pool != nullptr ? allocation->pool : MemoryPool::of_current_context();
  bool is_left = false;
  const auto leave = [&](const Capture& capture) {
    if (!std::exchange(is_left, true)) allocation->owners = 1;
    const bool is_plain = capture.graph != nullptr && allocation->pool != nullptr;
    GraphShare::List& list = is_plain ? GraphShare::dropped() : GraphShare::used_elsewhere();
    if (capture.graph != nullptr) {
      GraphShare::give(allocation, capture.graph, list);
    } else if (auto* share = new (std::nothrow) GraphShare{allocation->share(), &list}) {
      GraphShare::end(share);
    }
  };
  if (pool != nullptr && pool->is_alive()) pool->captures.for_each(leave);
  cudaStreamCaptureStatus status{};
  if (!is_left &&
      cudaStreamIsCapturing(cudaStreamLegacy, &status) == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    const Capture own = capture_of(cudaStreamPerThread);
    // With no graph to give it to, it has to stay.
    if (own.status == cudaStreamCaptureStatusNone) return true;
    leave(own);
  }
  return is_left && --allocation->owners != 0;
}

inline void destroy_dropped(Allocation* allocation) {
  DeviceScope scope;
  if (scope.try_enter(allocation->device) == cudaSuccess && allocation->pool->is_alive()) {
    const OutsideCapture outside;
    allocation->pool->give_back_after(allocation->last_use, allocation->data, allocation->bytes());
    cudaEventDestroy(allocation->last_use);
  }
  delete allocation;
}

// Work that is still queued on any stream is safe.
inline void destroy_allocation(Allocation* allocation) {
  DeviceScope scope;
  if (scope.try_enter(allocation->device) == cudaSuccess) {
    if (allocation->data != nullptr && leave_to_captures(allocation)) return;
    if (!DeviceMemory{allocation->data, allocation->bytes(), allocation->pool}.give_back()) {
      return GraphShare::end(new GraphShare{allocation->share(), &GraphShare::used_elsewhere()});
    }
    if (allocation->last_use != nullptr) cudaEventDestroy(allocation->last_use);
  }
  delete allocation;
}

template <class = void>
CUWELD_ONCE Allocation* allocate(const Shape& shape, DType dtype) {
  const int device = current_device();
  GraphShare::release_all(GraphShare::dropped(), destroy_dropped);
  auto* allocation = new Allocation;
  allocation->destroy = destroy_allocation;
  allocation->shape = shape;
  allocation->device = device;
  allocation->dtype = dtype;
  cudaError_t status = cudaEventCreateWithFlags(&allocation->last_use, cudaEventDisableTiming);
  if (status == cudaSuccess && shape.size() > 0) {
    DeviceMemory memory;
    status = memory.allocate(allocation->bytes());
    allocation->data = memory.data;
    allocation->pool = memory.pool;
  }
  if (status == cudaSuccess) return allocation;

  destroy_allocation(allocation);
  std::string operation;
  append(operation, "allocating a %s array of shape %s", dtype_name(dtype),
         to_string(shape).c_str());
  throw_cuda_error(status, operation.c_str(), "");
}

template <class = void>
CUWELD_ONCE void release(Allocation* allocation) {
  if (allocation == nullptr) return;
  const auto destroy = [](Allocation* unowned) { unowned->destroy(unowned); };
  if (--allocation->owners == 0) destroy(allocation);
  GraphShare::release_all(GraphShare::dropped(), destroy);
  GraphShare::release_all(GraphShare::used_elsewhere(), destroy);
}

#ifdef CUWELD_DETAIL_HAS_INSTANCES
extern template Allocation* allocate<>(const Shape&, DType);
extern template void release<>(Allocation*);
#endif

}  // namespace cuweld::detail
