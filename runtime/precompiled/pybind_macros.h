// Heads the copies that the launcher makes. Outside the core, a definition gets a name that
// nothing calls.
#ifdef DCUFORGE_PYBIND_CORE
#define DCUFORGE_DECLARE(...)
#define DCUFORGE_KEEP __attribute__((used))
#define DCUFORGE_NAME(name) name
#else
#define DCUFORGE_DECLARE(...) __VA_ARGS__
#define DCUFORGE_KEEP
#define DCUFORGE_NAME(name) dcuforge_unused_##name
#endif
