#include <dcuforge/cuda/wmma.h>
