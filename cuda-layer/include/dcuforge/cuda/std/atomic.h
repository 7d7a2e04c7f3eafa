// cuda::atomic and cuda::atomic_ref.
// Each works for the whole system, which includes any scope that it names.
#pragma once
#include <dcuforge/cuda/std/polling.h>
#include <dcuforge/cuda/update.h>

namespace cuda {

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
};

enum memory_order {
  memory_order_relaxed = __ATOMIC_RELAXED,
  memory_order_consume = __ATOMIC_CONSUME,
  memory_order_acquire = __ATOMIC_ACQUIRE,
  memory_order_release = __ATOMIC_RELEASE,
  memory_order_acq_rel = __ATOMIC_ACQ_REL,
  memory_order_seq_cst = __ATOMIC_SEQ_CST,
};

DCUFORGE_ANYWHERE void atomic_thread_fence(memory_order order, thread_scope = thread_scope_system) {
  __atomic_thread_fence(order);
}

// `Holder` says where the value is.
template <class Value, class Holder>
class AtomicOperations {
  using Bits = dcuforge::layer::Word<sizeof(Value)> __attribute__((may_alias));
  using Step = ::std::conditional_t<::std::is_pointer<Value>::value, ptrdiff_t, Value>;

  DCUFORGE_ANYWHERE Value* place() const {
    return const_cast<Value*>(static_cast<const Holder*>(this)->address());
  }
  DCUFORGE_ANYWHERE Bits* bits() const { return reinterpret_cast<Bits*>(place()); }

 public:
  using value_type = Value;
  static constexpr bool is_always_lock_free = true;
  DCUFORGE_ANYWHERE bool is_lock_free() const { return true; }

  DCUFORGE_ANYWHERE Value load(memory_order order = memory_order_seq_cst) const {
    return dcuforge::layer::bit_cast<Value>(__atomic_load_n(bits(), order));
  }
  DCUFORGE_ANYWHERE void store(Value value, memory_order order = memory_order_seq_cst) const {
    __atomic_store_n(bits(), dcuforge::layer::bits_of(value), order);
  }
  DCUFORGE_ANYWHERE Value exchange(Value value, memory_order order = memory_order_seq_cst) const {
    return dcuforge::layer::bit_cast<Value>(
        __atomic_exchange_n(bits(), dcuforge::layer::bits_of(value), order));
  }
  DCUFORGE_ANYWHERE operator Value() const { return load(); }
  DCUFORGE_ANYWHERE Value operator=(Value value) const {
    store(value);
    return value;
  }

  // The strongest order serves for any that is asked.
  template <class... Orders>
  DCUFORGE_ANYWHERE bool compare_exchange_strong(Value& expected, Value value, Orders...) const {
    return __atomic_compare_exchange_n(bits(), reinterpret_cast<Bits*>(&expected),
                                       dcuforge::layer::bits_of(value), false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
  }
  template <class... Orders>
  DCUFORGE_ANYWHERE bool compare_exchange_weak(Value& expected, Value value, Orders...) const {
    return compare_exchange_strong(expected, value);
  }

#define DCUFORGE_FETCH(name, Operand, result)                                                      \
  DCUFORGE_ANYWHERE Value fetch_##name(Operand operand, memory_order order = memory_order_seq_cst) \
      const {                                                                                      \
    if constexpr (::std::is_integral<Value>::value) {                                              \
      return __atomic_fetch_##name(place(), operand, order);                                       \
    } else {                                                                                       \
      return dcuforge::layer::update(place(), [=](Value old) { return result; }, order);           \
    }                                                                                              \
  }
#define DCUFORGE_ASSIGNING(name, Operand, sign)                     \
  DCUFORGE_FETCH(name, Operand, old sign operand)                   \
  DCUFORGE_ANYWHERE Value operator sign##=(Operand operand) const { \
    return fetch_##name(operand) sign operand;                      \
  }
  DCUFORGE_ASSIGNING(add, Step, +)
  DCUFORGE_ASSIGNING(sub, Step, -)
  DCUFORGE_ASSIGNING(and, Value, &)
  DCUFORGE_ASSIGNING(or, Value, |)
  DCUFORGE_ASSIGNING(xor, Value, ^)
#ifdef __clang__
#define DCUFORGE_EXTREME(name, sign) DCUFORGE_FETCH(name, Value, operand sign old ? operand : old)
#else
// g++ has no built-in function for these.
#define DCUFORGE_EXTREME(name, sign)                                                   \
  Value fetch_##name(Value operand, memory_order order = memory_order_seq_cst) const { \
    return dcuforge::layer::update(                                                    \
        place(), [=](Value old) { return operand sign old ? operand : old; }, order);  \
  }
#endif
  DCUFORGE_EXTREME(min, <)
  DCUFORGE_EXTREME(max, >)
#undef DCUFORGE_EXTREME
#undef DCUFORGE_ASSIGNING
#undef DCUFORGE_FETCH

  DCUFORGE_ANYWHERE Value operator++() const { return *this += 1; }
  DCUFORGE_ANYWHERE Value operator--() const { return *this -= 1; }
  DCUFORGE_ANYWHERE Value operator++(int) const { return fetch_add(1); }
  DCUFORGE_ANYWHERE Value operator--(int) const { return fetch_sub(1); }

  DCUFORGE_ANYWHERE void wait(Value old, memory_order order = memory_order_seq_cst) const {
    dcuforge::layer::poll_until(
        [&] { return __atomic_load_n(bits(), order) != dcuforge::layer::bits_of(old); });
  }
  DCUFORGE_ANYWHERE void notify_one() const {}
  DCUFORGE_ANYWHERE void notify_all() const {}
};

template <class Value, thread_scope Scope = thread_scope_system>
class atomic_ref : public AtomicOperations<Value, atomic_ref<Value, Scope>> {
  Value* target;

 public:
  static constexpr size_t required_alignment = sizeof(Value);
  DCUFORGE_ANYWHERE explicit atomic_ref(Value& value) : target(&value) {}
  DCUFORGE_ANYWHERE Value* address() const { return target; }
  using AtomicOperations<Value, atomic_ref>::operator=;
};

template <class Value, thread_scope Scope = thread_scope_system>
class atomic : public AtomicOperations<Value, atomic<Value, Scope>> {
  alignas(sizeof(Value)) mutable Value held;

 public:
  atomic() = default;
  DCUFORGE_ANYWHERE constexpr atomic(Value value) : held(value) {}
  atomic(const atomic&) = delete;
  DCUFORGE_ANYWHERE Value* address() const { return &held; }
  using AtomicOperations<Value, atomic>::operator=;
  // The inherited one is const, and would tie with the assignment of another atomic.
  DCUFORGE_ANYWHERE Value operator=(Value value) { return this->store(value), value; }
};

namespace std {

template <class Value>
using atomic = cuda::atomic<Value>;
template <class Value>
using atomic_ref = cuda::atomic_ref<Value>;
using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_llong = atomic<long long>;
using atomic_ullong = atomic<unsigned long long>;
using atomic_size_t = atomic<size_t>;

class atomic_flag {
  atomic<unsigned> is_set;

 public:
  atomic_flag() = default;
  DCUFORGE_ANYWHERE constexpr atomic_flag(bool value) : is_set(value) {}
  DCUFORGE_ANYWHERE bool test(cuda::memory_order order = cuda::memory_order_seq_cst) const {
    return is_set.load(order);
  }
  DCUFORGE_ANYWHERE bool test_and_set(cuda::memory_order order = cuda::memory_order_seq_cst) {
    return is_set.exchange(1, order);
  }
  DCUFORGE_ANYWHERE void clear(cuda::memory_order order = cuda::memory_order_seq_cst) {
    is_set.store(0, order);
  }
  DCUFORGE_ANYWHERE void wait(bool old,
                              cuda::memory_order order = cuda::memory_order_seq_cst) const {
    is_set.wait(old, order);
  }
  DCUFORGE_ANYWHERE void notify_one() {}
  DCUFORGE_ANYWHERE void notify_all() {}
};

using cuda::atomic_thread_fence;
using cuda::memory_order;
using cuda::memory_order_acq_rel;
using cuda::memory_order_acquire;
using cuda::memory_order_consume;
using cuda::memory_order_relaxed;
using cuda::memory_order_release;
using cuda::memory_order_seq_cst;

}  // namespace std
}  // namespace cuda
