#include <thrust/system/hip/detail/execution_policy.h>
