// A card's generator: a seed, and how far Philox has been run from it. Extensions' kernels take the
// two as they are.
#include <ATen/EmptyTensor.h>
#include <ATen/hip/HIPGeneratorImpl.h>

#include "device.h"

#if IS_TORCH_2_1
#define SEED seed_
#define OFFSET philox_offset_per_thread_
#else
#define SEED state_->seed_
#define OFFSET state_->philox_offset_per_thread_
#endif

namespace at {
// Philox gives this many numbers at a time.
constexpr uint64_t PHILOX_BLOCK = 4;

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex card)
    : GeneratorImpl(Device(kCUDA, card), DispatchKeySet(DispatchKey::CUDA)) {
#if !IS_TORCH_2_1
  state_ = c10::make_intrusive<CUDAGeneratorState>();
#endif
}

#if !IS_TORCH_2_1
void CUDAGeneratorImpl::graphsafe_set_state(const c10::intrusive_ptr<GeneratorImpl>&) {
  dcuforge_lacks("graphs");
}
c10::intrusive_ptr<c10::GeneratorImpl> CUDAGeneratorImpl::graphsafe_get_state() const {
  dcuforge_lacks("graphs");
}
#endif

DeviceType CUDAGeneratorImpl::device_type() { return kCUDA; }
uint64_t CUDAGeneratorImpl::current_seed() const { return SEED; }
uint64_t CUDAGeneratorImpl::get_offset() const { return OFFSET; }
uint64_t CUDAGeneratorImpl::philox_offset_per_thread() const { return OFFSET; }
void CUDAGeneratorImpl::set_offset(uint64_t offset) { set_philox_offset_per_thread(offset); }

void CUDAGeneratorImpl::set_philox_offset_per_thread(uint64_t offset) {
  TORCH_CHECK(offset % PHILOX_BLOCK == 0, "offset must be a multiple of 4");
  OFFSET = offset;
}

void CUDAGeneratorImpl::set_current_seed(uint64_t seed) {
  SEED = seed;
  OFFSET = 0;
}

uint64_t CUDAGeneratorImpl::seed() {
  set_current_seed(c10::detail::getNonDeterministicRandom(true));
  return SEED;
}

std::pair<uint64_t, uint64_t> CUDAGeneratorImpl::philox_engine_inputs(uint64_t increment) {
  uint64_t before = OFFSET;
  OFFSET += (increment + PHILOX_BLOCK - 1) / PHILOX_BLOCK * PHILOX_BLOCK;
  return {SEED, before};
}

PhiloxCudaState CUDAGeneratorImpl::philox_cuda_state(uint64_t increment) {
  auto [seed, offset] = philox_engine_inputs(increment);
  return {seed, offset};
}

// The state has a card's layout, so that a checkpoint can move between the two.
c10::intrusive_ptr<c10::TensorImpl> CUDAGeneratorImpl::get_state() const {
  const uint64_t words[] = {SEED, OFFSET};
  TensorBase state = detail::empty_cpu({int64_t(sizeof words)}, kByte);
  std::memcpy(state.data_ptr(), words, sizeof words);
  return state.getIntrusivePtr();
}

void CUDAGeneratorImpl::set_state(const c10::TensorImpl& state) {
  uint64_t words[2];
  detail::check_rng_state(state);
  TORCH_CHECK(state.numel() == sizeof words, "RNG state is wrong size");
  std::memcpy(words, state.data(), sizeof words);
  set_current_seed(words[0]);
  set_offset(words[1]);
}

CUDAGeneratorImpl* CUDAGeneratorImpl::clone_impl() const {
  auto* copy = new CUDAGeneratorImpl(device().index());
  copy->set_current_seed(SEED);
  copy->set_offset(OFFSET);
  return copy;
}

std::shared_ptr<CUDAGeneratorImpl> CUDAGeneratorImpl::clone() const {
  return std::shared_ptr<CUDAGeneratorImpl>(clone_impl());
}

namespace cuda::detail {
Generator createCUDAGenerator(DeviceIndex card) {
  return make_generator<CUDAGeneratorImpl>(dcuforge::or_current(card));
}

const Generator& getDefaultCUDAGenerator(DeviceIndex card) {
  static const std::vector<Generator>& generators = *[] {
    auto* all = new std::vector<Generator>;
    for (DeviceIndex each = 0; each < c10::hip::device_count(); each++) {
      all->push_back(createCUDAGenerator(each));
      all->back().seed();
    }
    return all;
  }();
  return generators.at(dcuforge::or_current(card));
}
}  // namespace cuda::detail
}  // namespace at
