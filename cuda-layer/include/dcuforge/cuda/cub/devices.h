// CUB's algorithms for the whole device that are hipCUB's, but for their statuses and keys.
#pragma once
#include <dcuforge/cuda/cub/forwarding.h>
#include <dcuforge/cuda/cub/traits.h>

namespace cub {

namespace details {

template <class Argument>
decltype(auto) sortable(Argument& argument) {
  using Pointee = std::remove_pointer_t<std::decay_t<Argument>>;
  using Key = typename Sorted<std::remove_const_t<Pointee>>::Type;
  if constexpr (std::is_same<const Key, const Pointee>::value) {
    return argument;
  } else {
    return reinterpret_cast<std::conditional_t<std::is_const<Pointee>::value, const Key, Key>*>(
        argument);
  }
}

template <class Key>
auto& sortable(DoubleBuffer<Key>& buffers) {
  return reinterpret_cast<DoubleBuffer<typename Sorted<Key>::Type>&>(buffers);
}

}  // namespace details

struct DeviceRadixSort {
  DCUFORGE_FORWARD(DeviceRadixSort, SortKeys, sortable)
  DCUFORGE_FORWARD(DeviceRadixSort, SortKeysDescending, sortable)
  DCUFORGE_FORWARD(DeviceRadixSort, SortPairs, sortable)
  DCUFORGE_FORWARD(DeviceRadixSort, SortPairsDescending, sortable)
};

struct DeviceSegmentedRadixSort {
  DCUFORGE_FORWARD(DeviceSegmentedRadixSort, SortKeys, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedRadixSort, SortKeysDescending, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedRadixSort, SortPairs, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedRadixSort, SortPairsDescending, sortable)
};

struct DeviceSegmentedSort {
  DCUFORGE_FORWARD(DeviceSegmentedSort, SortKeys, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, SortKeysDescending, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, SortPairs, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, SortPairsDescending, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, StableSortKeys, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, StableSortKeysDescending, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, StableSortPairs, sortable)
  DCUFORGE_FORWARD(DeviceSegmentedSort, StableSortPairsDescending, sortable)
};

struct DeviceMergeSort {
  DCUFORGE_FORWARD(DeviceMergeSort, SortKeys, unchanged)
  DCUFORGE_FORWARD(DeviceMergeSort, SortKeysCopy, unchanged)
  DCUFORGE_FORWARD(DeviceMergeSort, SortPairs, unchanged)
  DCUFORGE_FORWARD(DeviceMergeSort, SortPairsCopy, unchanged)
  DCUFORGE_FORWARD(DeviceMergeSort, StableSortKeys, unchanged)
  DCUFORGE_FORWARD(DeviceMergeSort, StableSortKeysCopy, unchanged)
  DCUFORGE_FORWARD(DeviceMergeSort, StableSortPairs, unchanged)
};

struct DeviceAdjacentDifference {
  DCUFORGE_FORWARD(DeviceAdjacentDifference, SubtractLeft, unchanged)
  DCUFORGE_FORWARD(DeviceAdjacentDifference, SubtractLeftCopy, unchanged)
  DCUFORGE_FORWARD(DeviceAdjacentDifference, SubtractRight, unchanged)
  DCUFORGE_FORWARD(DeviceAdjacentDifference, SubtractRightCopy, unchanged)
};

struct DeviceHistogram {
  DCUFORGE_FORWARD(DeviceHistogram, HistogramEven, unchanged)
  DCUFORGE_FORWARD(DeviceHistogram, HistogramRange, unchanged)
  DCUFORGE_FORWARD(DeviceHistogram, MultiHistogramEven, unchanged)
  DCUFORGE_FORWARD(DeviceHistogram, MultiHistogramRange, unchanged)
};

struct DevicePartition {
  DCUFORGE_FORWARD(DevicePartition, Flagged, unchanged)
  DCUFORGE_FORWARD(DevicePartition, If, unchanged)
};

struct DeviceRunLengthEncode {
  DCUFORGE_FORWARD(DeviceRunLengthEncode, Encode, unchanged)
  DCUFORGE_FORWARD(DeviceRunLengthEncode, NonTrivialRuns, unchanged)
};

struct DeviceSelect {
  DCUFORGE_FORWARD(DeviceSelect, Flagged, unchanged)
  DCUFORGE_FORWARD(DeviceSelect, If, unchanged)
  DCUFORGE_FORWARD(DeviceSelect, Unique, unchanged)
  DCUFORGE_FORWARD(DeviceSelect, UniqueByKey, unchanged)

  // In place. A block writes only where the blocks before it have read already.
  template <class Items, class Flags, class Selected>
  static cudaError_t Flagged(void* room, size_t& bytes, Items items, Flags flags, Selected selected,
                             long long count, cudaStream_t stream = nullptr) {
    return Flagged(room, bytes, items, flags, items, selected, count, stream);
  }
  template <class Items, class Selected, class Test>
  static cudaError_t If(void* room, size_t& bytes, Items items, Selected selected, long long count,
                        Test test, cudaStream_t stream = nullptr) {
    return If(room, bytes, items, items, selected, count, test, stream);
  }
};

struct CachingDeviceAllocator : ::hipcub::CachingDeviceAllocator {
  using Hips = ::hipcub::CachingDeviceAllocator;
  using Hips::Hips;

  cudaError_t DeviceAllocate(void** memory, size_t bytes, cudaStream_t stream = nullptr) {
    return details::status(Hips::DeviceAllocate(memory, bytes, stream));
  }
  cudaError_t DeviceAllocate(int device, void** memory, size_t bytes,
                             cudaStream_t stream = nullptr) {
    return details::status(Hips::DeviceAllocate(device, memory, bytes, stream));
  }
  cudaError_t DeviceFree(void* memory) { return details::status(Hips::DeviceFree(memory)); }
  cudaError_t DeviceFree(int device, void* memory) {
    return details::status(Hips::DeviceFree(device, memory));
  }
  cudaError_t SetMaxCachedBytes(size_t bytes) {
    return details::status(Hips::SetMaxCachedBytes(bytes));
  }
  cudaError_t FreeAllCached() { return details::status(Hips::FreeAllCached()); }
};

}  // namespace cub
