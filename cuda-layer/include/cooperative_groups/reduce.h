#include <dcuforge/cuda/groups.h>
