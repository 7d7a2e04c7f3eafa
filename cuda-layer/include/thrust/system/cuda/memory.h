#include <thrust/system/hip/memory.h>
