#include <dcuforge/cuda/std.h>
