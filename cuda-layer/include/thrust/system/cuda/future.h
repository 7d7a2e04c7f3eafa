#include <thrust/system/hip/future.h>
