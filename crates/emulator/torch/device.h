// A "cuda" device for a torch that was built for the CPU. It takes the place of libc10_hip and
// libtorch_hip.
//
// It is loaded before torch, which looks for its hooks only once.
// python/hook/dcuforge_emulated_*.py is its Python side.
#pragma once
#include <c10/core/Allocator.h>
#include <c10/hip/HIPException.h>
#include <c10/hip/HIPFunctions.h>
#include <hip/hip_runtime_api.h>
#include <torch/version.h>

#include <atomic>

// The open toolchains have torch 2.1 and 2.6.
#define IS_TORCH_2_1 (TORCH_VERSION_MINOR == 1)

// Reports what is named, and ends the program.
extern "C" [[noreturn]] void dcuforge_lacks(const char* what);
// A kernel that waits outlasts its launch. These wait for all such work, and release memory after
// it.
extern "C" void dcuforge_finish_all();
extern "C" void dcuforge_release_after_all(void* address);

namespace dcuforge {
// As `--emulator-cards` allows.
constexpr int MOST_CARDS = 16;

inline c10::DeviceIndex or_current(c10::DeviceIndex card) {
  return card < 0 ? c10::hip::current_device() : card;
}

// Memory of the current card. No allocation is shared or kept, so each tensor's bounds are exact.
c10::Allocator* card_allocator();
// The same memory, for a storage that says that it is the CPU's.
c10::Allocator* disguised_allocator();
c10::Allocator* pinned_allocator();
bool is_pinned(const void* address);

// The bytes that each card's tensors hold.
inline struct Usage {
  std::atomic<int64_t> now, peak;
} usage[MOST_CARDS];

// Those of ATen's that have no kernel for "cuda" yet.
void register_operators();
}  // namespace dcuforge
