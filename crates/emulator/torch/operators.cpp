// ATen's own operators for "cuda" tensors. They run on the CPU, over the same memory.
//
// Each is registered by name. A fallback for the whole device would hide an extension's missing GPU
// operator.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/PhiloxRNGEngine.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/hip/HIPGeneratorImpl.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "cpu_views.h"

namespace dcuforge {
using at::Tensor;
using c10::IValue;
using c10::optional;

static bool mentions(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

// The value with `change` applied to each tensor in it.
template <class Change>
static IValue with_tensors(const IValue& value, const Change& change) {
  if (value.isTensor())
    return value.toTensor().defined() ? IValue(change(value.toTensor())) : value;
  // TorchScript's lists of tensors have types of their own.
  if (!value.isList() || value.isIntList()) return value;
  c10::List<IValue> list = value.toList().copy();
  for (size_t index = 0; index < list.size(); index++)
    list.set(index, with_tensors(list.get(index), change));
  return list;
}

// A generator for the CPU that follows from a card's, which is moved on.
static at::Generator drawn_from(const optional<at::Generator>& given) {
  auto* own = at::get_generator_or_default<at::CUDAGeneratorImpl>(
      given, at::cuda::detail::getDefaultCUDAGenerator());
  std::lock_guard<std::mutex> lock(own->mutex_);
  auto [seed, offset] = own->philox_engine_inputs(1);
  return at::detail::createCPUGenerator(at::philox_engine(seed, 0, offset)());
}

class Call {
 public:
  Call(const c10::OperatorHandle& op, c10::ArrayRef<IValue> arguments)
      : op(op), name(op.schema().name()), arguments(arguments) {
    for (const IValue& argument : arguments) {
      if (argument.isDevice() && argument.toDevice().is_cuda()) card = argument.toDevice();
      with_tensors(argument, [this](const Tensor& tensor) { return note(tensor); });
    }
  }

  torch::jit::Stack run() {
    bool copies = name == "aten::copy_",
         may_mix = copies || mentions(name, "::_foreach_") || indexes();
    TORCH_CHECK(!elsewhere || may_mix,
                "Expected all tensors to be on the same device, but found at least two devices, ",
                card.value_or(c10::kCUDA), " and ", *elsewhere,
                "! (when checking the arguments of ", name, ")");
    dcuforge_finish_all();
    // Here a card would tell of a kernel that has failed.
    if (copies || name == "aten::_local_scalar_dense") c10::hip::device_synchronize();
    c10::OptionalDeviceGuard on_card(card);
    at::AutoDispatchBelowADInplaceOrView below_autograd;
    try {
      return run_on_cpu(false);
    } catch (const c10::Error& error) {
      // The CPU lacks many operators for halves. A normalisation takes halves together with floats.
      bool may_be_lacking =
          mentions(error.msg(), "not implemented for") || !has_floats || mentions(name, "_norm");
      if (!has_halves || !may_be_lacking) throw;
      return run_on_cpu(true);
    }
  }

 private:
  const c10::OperatorHandle& op;
  const std::string& name;
  const c10::ArrayRef<IValue> arguments;
  optional<c10::Device> card, elsewhere;
  bool has_halves = false, has_floats = false;

  bool indexes() const { return name == "aten::index" || name == "aten::_index_put_impl_"; }

  const Tensor& note(const Tensor& tensor) {
    if (tensor.is_cuda() && !card) card = tensor.device();
    bool is_plain_number = tensor.is_cpu() && tensor.dim() == 0;
    if (is_plain_number) return tensor;
    if (tensor.device() != card) elsewhere = tensor.device();
    has_halves |= CpuViews::is_narrow(tensor.scalar_type());
    has_floats |= tensor.scalar_type() == at::kFloat;
    return tensor;
  }

  IValue argument_on_cpu(size_t index, CpuViews& views) const {
    const IValue& value = arguments[index];
    const c10::Argument& formal = op.schema().arguments()[index];
    if (value.isDevice()) return c10::Device(c10::kCPU);
    if (value.isStorage() && value.toStorage().device().is_cuda())
      return views.on_cpu(value.toStorage());
    if (formal.name() == "generator") return drawn_from(value.toOptional<at::Generator>());
    bool names_a_type = value.isInt() && mentions(formal.real_type()->str(), "ScalarType");
    if (names_a_type && views.widens && CpuViews::is_narrow(value.toScalarType()))
      return at::kFloat;
    bool is_written = formal.alias_info() && formal.alias_info()->isWrite();
    return with_tensors(value,
                        [&](const Tensor& tensor) { return views.on_cpu(tensor, is_written); });
  }

  torch::jit::Stack run_on_cpu(bool widens) const {
    CpuViews views(widens);
    torch::jit::Stack stack;
    for (size_t index = 0; index < arguments.size(); index++)
      stack.push_back(argument_on_cpu(index, views));
    op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
    views.write_back();
    for (size_t index = 0; index < stack.size(); index++) {
      // A normalisation's statistics stay floats.
      bool narrows = index == 0 || !mentions(name, "_norm");
      stack[index] = with_tensors(
          stack[index], [&](const Tensor& result) { return views.on_card(result, narrows); });
    }
    return stack;
  }
};

static void on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  size_t count = op.schema().arguments().size();
  torch::jit::Stack results = Call(op, torch::jit::last(*stack, count)).run();
  torch::jit::drop(*stack, count);
  stack->insert(stack->end(), results.begin(), results.end());
}

static Tensor empty(at::IntArrayRef size, optional<at::ScalarType> type, optional<at::Layout>,
                    optional<c10::Device> card, optional<bool>, optional<at::MemoryFormat> format) {
  c10::OptionalDeviceGuard on_card(card);
  c10::DispatchKeySet keys(c10::DispatchKey::CUDA);
  return at::detail::empty_generic(size, card_allocator(), keys, c10::dtype_or_default(type),
                                   format);
}

static Tensor empty_strided(at::IntArrayRef size, at::IntArrayRef stride,
                            optional<at::ScalarType> type, optional<at::Layout>,
                            optional<c10::Device> card, optional<bool>) {
  c10::OptionalDeviceGuard on_card(card);
  c10::DispatchKeySet keys(c10::DispatchKey::CUDA);
  return at::detail::empty_strided_generic(size, stride, card_allocator(), keys,
                                           c10::dtype_or_default(type));
}

#if IS_TORCH_2_1
static bool is_pinned_tensor(const Tensor& tensor, optional<c10::Device>) {
  return is_pinned(tensor.storage().data());
}

static Tensor pinned_copy(const Tensor& tensor, optional<c10::Device>) {
  c10::DispatchKeySet keys(c10::DispatchKey::CPU);
  Tensor copy = at::detail::empty_strided_generic(tensor.sizes(), tensor.strides(),
                                                  pinned_allocator(), keys, tensor.scalar_type());
  return copy.copy_(tensor);
}
#endif

// These have one kernel for all devices, which would go on to code that only a torch for cards has.
static bool chooses_by_device(const std::string& name) {
  return name == "aten::copy_" || name == "aten::convolution" || name == "aten::_convolution" ||
         name == "aten::convolution_backward";
}

void register_operators() {
  c10::SetAllocator(c10::kCUDA, card_allocator());
  auto& library =
      *new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  library.impl("empty.memory_format", TORCH_FN(empty));
  library.impl("empty_strided", TORCH_FN(empty_strided));
#if IS_TORCH_2_1
  library.impl("is_pinned", TORCH_FN(is_pinned_tensor));
  library.impl("_pin_memory", TORCH_FN(pinned_copy));
#endif
  auto& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& id : dispatcher.getAllOpNames()) {
    const std::string name = c10::toString(id);
    const c10::OperatorHandle op = *dispatcher.findOp(id);
    bool is_lacking =
        name.rfind("aten::", 0) == 0 && !op.hasKernelForDispatchKey(c10::DispatchKey::CUDA);
    if (is_lacking &&
        (op.hasKernelForDispatchKey(c10::DispatchKey::CPU) || chooses_by_device(name)))
      library.impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<on_cpu>());
  }
}
}  // namespace dcuforge
