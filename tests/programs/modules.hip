// Loads its own kernel a second time, as a module, and runs it on two cards.
// `hipcc --genco` makes that module of this file.
#include <hip/hip_runtime.h>

extern "C" {
__device__ int own = 100;
__global__ void add(int* sum, int amount) { *sum = own += amount; }
}

#ifndef ONLY_MODULE
__managed__ int everyones = 1;
__global__ void twice() { everyones *= 2; }

#define MUST(call) \
  if (hipError_t error = call) return printf("line %d: %s\n", __LINE__, hipGetErrorName(error))

int main(int, char** args) {
  int *sum, amount = 7;
  MUST(hipHostMalloc(&sum, sizeof *sum));
  for (int card : {0, 1, 0}) {
    MUST(hipSetDevice(card));
    add<<<1, 1>>>(sum, 1);
    twice<<<1, 1>>>();
    MUST(hipDeviceSynchronize());
    printf("card %d: %d %d\n", card, *sum, everyones);
  }
  hipModule_t module;
  hipFunction_t function;
  hipDeviceptr_t variable;
  size_t bytes;
  void* arguments[] = {&sum, &amount};
  MUST(hipModuleLoad(&module, (std::string(args[0]) + ".co").c_str()));
  MUST(hipModuleGetFunction(&function, module, "add"));
  MUST(hipModuleGetGlobal(&variable, &bytes, module, "own"));
  MUST(hipMemcpyHtoD(variable, &amount, bytes));
  MUST(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  MUST(hipDeviceSynchronize());
  printf("module: %d %s\n", *sum,
         hipGetErrorName(hipModuleGetFunction(&function, module, "twice")));
  MUST(hipModuleUnload(module));
  puts(hipGetErrorName(hipSetDevice(2)));
}
#endif
