// Goes on top of a precompiled header. Any instantiation makes clang define the virtual tables that
// the one below uses.
template <class T>
int dcuforge_instantiated() {
  return 0;
}
inline int dcuforge_instantiate() { return dcuforge_instantiated<int>(); }

// The templates behind a usual binding. Only pybind_macros.h has that macro.
#ifdef DCUFORGE_KEEP
inline void dcuforge_bind(pybind11::module& module,
                          at::Tensor (*function)(at::Tensor, at::Tensor)) {
  module.def("", function, "");
}
#endif
