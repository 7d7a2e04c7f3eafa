#include <thrust/system/hip/memory_resource.h>
