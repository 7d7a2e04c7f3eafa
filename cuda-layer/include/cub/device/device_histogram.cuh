#include <dcuforge/cuda/cub.h>
