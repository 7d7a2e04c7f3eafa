#include <thrust/system/hip/execution_policy.h>
