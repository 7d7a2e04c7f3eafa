// threadIdx and its kin, for both routes and both views.
// They cannot be macros, since host code calls its own variables blockDim and gridDim.
#pragma once
#pragma GCC system_header
#include <dcuforge/hip_view/enter.h>
#include <dcuforge/hip_view/leave.h>
#ifndef DCUFORGE_PORTED
#include <vector_types.h>
#endif
#include <utility>

namespace dcuforge::layer {

enum class BuiltIn { thread_index, block_index, block_size, grid_size };

#define DCUFORGE_INLINED __device__ __attribute__((always_inline))
#define DCUFORGE_COORDINATE(name, axis)                                         \
  __declspec(property(get = get_##name, put = put_##name)) unsigned name;       \
  DCUFORGE_INLINED unsigned get_##name() const volatile { return get<axis>(); } \
  DCUFORGE_INLINED const unsigned& get_##name() const { return held[axis]; }    \
  DCUFORGE_INLINED unsigned& get_##name() { return held[axis]; }                \
  DCUFORGE_INLINED unsigned& put_##name(unsigned value) { return held[axis] = value; }
#define DCUFORGE_CONVERSIONS(qualifiers)                                                    \
  DCUFORGE_INLINED operator uint3() qualifiers { return uint3{get_x(), get_y(), get_z()}; } \
  DCUFORGE_INLINED operator dim3() qualifiers { return dim3(get_x(), get_y(), get_z()); }

// Only the built-in variable is volatile, and its members ask the GPU.
// A copy, such as `auto` makes, is three plain numbers that can be changed and stored.
template <BuiltIn Which>
class Coordinates {
  unsigned held[3];

 public:
  Coordinates() = default;
  // As templates, these two leave the class trivial.
  template <class = void>
  DCUFORGE_INLINED Coordinates(const volatile Coordinates& live)
      : held{live.get_x(), live.get_y(), live.get_z()} {}
  template <class = void>
  DCUFORGE_INLINED Coordinates& operator=(const volatile Coordinates& live) {
    return *this = Coordinates(live);
  }

  DCUFORGE_COORDINATE(x, 0)
  DCUFORGE_COORDINATE(y, 1)
  DCUFORGE_COORDINATE(z, 2)
  DCUFORGE_CONVERSIONS(const)
  DCUFORGE_CONVERSIONS(const volatile)

  // For structured bindings too.
  template <size_t Axis>
  DCUFORGE_INLINED unsigned get() const {
    return held[Axis];
  }
  template <size_t Axis>
  DCUFORGE_INLINED unsigned get() const volatile {
    return Which == BuiltIn::thread_index  ? __ockl_get_local_id(Axis)
           : Which == BuiltIn::block_index ? __ockl_get_group_id(Axis)
           : Which == BuiltIn::block_size  ? __ockl_get_local_size(Axis)
                                           : __ockl_get_num_groups(Axis);
  }

  DCUFORGE_INLINED Coordinates* operator&() { return this; }
  DCUFORGE_INLINED const Coordinates* operator&() const { return this; }
  DCUFORGE_UNAVAILABLE("a built-in variable has no address. Copy it to a uint3 first")
  __device__ const uint3* operator&() const volatile;
};

#undef DCUFORGE_CONVERSIONS
#undef DCUFORGE_COORDINATE
#undef DCUFORGE_INLINED

}  // namespace dcuforge::layer

template <dcuforge::layer::BuiltIn Which>
struct std::tuple_size<dcuforge::layer::Coordinates<Which>> : std::integral_constant<size_t, 3> {};

template <size_t Axis, dcuforge::layer::BuiltIn Which>
struct std::tuple_element<Axis, dcuforge::layer::Coordinates<Which>> {
  using type = unsigned;
};

// No code reads their memory, so they need no definition.
#define DCUFORGE_BUILT_IN(name, which)                                                    \
  extern const volatile __device__                                                        \
      __attribute__((weak)) dcuforge::layer::Coordinates<dcuforge::layer::BuiltIn::which> \
          name
DCUFORGE_BUILT_IN(threadIdx, thread_index);
DCUFORGE_BUILT_IN(blockIdx, block_index);
DCUFORGE_BUILT_IN(blockDim, block_size);
DCUFORGE_BUILT_IN(gridDim, grid_size);
#undef DCUFORGE_BUILT_IN
