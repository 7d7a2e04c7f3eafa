// Goes on top of a precompiled header. Any instantiation makes clang define the virtual tables that the one below uses.
template <class T>
int dcuforge_instantiated() {
  return 0;
}
inline int dcuforge_instantiate() { return dcuforge_instantiated<int>(); }
