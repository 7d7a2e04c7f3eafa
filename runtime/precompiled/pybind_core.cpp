// The functions that the launcher takes out of every other file.
#define DCUFORGE_PYBIND_CORE
#include <pybind11/pybind11.h>
