// The CPU's views of one call's "cuda" tensors. A view has the same memory, so nothing is copied on
// the way in.
#pragma once
#include <ATen/core/Tensor.h>

#include "device.h"

namespace dcuforge {
class CpuViews {
 public:
  // Whether the CPU gets a copy in float of each tensor of halves.
  const bool widens;

  explicit CpuViews(bool widens) : widens(widens) {}

  static bool is_narrow(at::ScalarType type) { return type == at::kHalf || type == at::kBFloat16; }

  c10::Storage on_cpu(const c10::Storage& real) {
    for (const auto& pair : storages)
      if (pair.real.is_alias_of(real)) return pair.view;
    c10::DataPtr borrowed(real.mutable_data(), c10::kCPU);
    storages.push_back({real, c10::Storage({}, real.nbytes(), std::move(borrowed),
                                           disguised_allocator(), real.resizable())});
    return storages.back().view;
  }

  at::Tensor on_cpu(const at::Tensor& real, bool is_written) {
    for (auto& pair : tensors) {
      if (!pair.real.is_same(real)) continue;
      pair.is_written |= is_written;
      return pair.given;
    }
    at::Tensor view =
        real.is_cuda() ? over(on_cpu(real.storage()), c10::DispatchKey::CPU, real) : real;
    bool is_widened = widens && real.is_cuda() && is_narrow(real.scalar_type());
    if (is_widened) narrow_type = real.scalar_type();
    tensors.push_back({real, view, is_widened ? view.to(at::kFloat) : view, is_written});
    return tensors.back().given;
  }

  // Gives the real tensors what the call did to their values, memory and shapes.
  void write_back() {
    for (const auto& pair : tensors)
      if (pair.is_written && !pair.given.is_same(pair.view))
        pair.view.resize_(pair.given.sizes()).copy_(pair.given);
    for (auto& pair : storages)
      if (pair.real.data() != pair.view.data()) take_over_grown(pair);
    for (const auto& pair : tensors) {
      if (!pair.is_written || !pair.real.is_cuda()) continue;
      if (c10::Storage storage = on_card(pair.view.storage());
          !storage.is_alias_of(pair.real.storage()))
        pair.real.unsafeGetTensorImpl()->set_storage_keep_dtype(storage);
      lay_out(pair.real, pair.view);
    }
  }

  // `narrows` says whether a float result of a widened call is meant to be halves.
  at::Tensor on_card(at::Tensor result, bool narrows) {
    for (const auto& pair : tensors)
      if (pair.given.is_same(result)) return pair.real;
    if (widens && narrows && result.scalar_type() == at::kFloat) result = result.to(narrow_type);
    return over(on_card(result.storage()), c10::DispatchKey::CUDA, result);
  }

 private:
  struct StoragePair {
    c10::Storage real, view;
  };
  struct TensorPair {
    // `given` is the view, or its widened copy.
    at::Tensor real, view, given;
    bool is_written;
  };

  at::ScalarType narrow_type = at::kFloat;
  std::vector<StoragePair> storages;
  std::vector<TensorPair> tensors;

  static void lay_out(const at::Tensor& tensor, const at::Tensor& like) {
    bool is_same = tensor.sizes() == like.sizes() && tensor.strides() == like.strides();
    if (!is_same || tensor.storage_offset() != like.storage_offset())
      tensor.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(),
                                                          like.storage_offset());
  }

  static at::Tensor over(c10::Storage storage, c10::DispatchKey key, const at::Tensor& like) {
    auto tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage),
                                                           c10::DispatchKeySet(key), like.dtype());
    lay_out(tensor, like);
    tensor._set_conj(like.is_conj());
    tensor._set_neg(like.is_neg());
    if (like.unsafeGetTensorImpl()->is_wrapped_number())
      tensor.unsafeGetTensorImpl()->set_wrapped_number(true);
    return tensor;
  }

  // The view was resized, and got memory of the card from the disguised allocator.
  static void take_over_grown(StoragePair& pair) {
    c10::DataPtr grown = pair.view.set_data_ptr(c10::DataPtr(pair.view.mutable_data(), c10::kCPU));
    grown.unsafe_set_device(pair.real.device());
    pair.real.set_data_ptr_noswap(std::move(grown));
    pair.real.set_nbytes(pair.view.nbytes());
  }

  c10::Storage on_card(const c10::Storage& result) {
    for (const auto& pair : storages)
      if (pair.view.is_alias_of(result)) return pair.real;
    c10::Storage fresh({}, result.nbytes(), card_allocator(), true);
    if (result.nbytes()) std::memcpy(fresh.mutable_data(), result.data(), result.nbytes());
    storages.push_back({fresh, result});
    return fresh;
  }
};
}  // namespace dcuforge
