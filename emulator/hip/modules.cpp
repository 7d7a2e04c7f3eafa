// The code objects that a program registers or loads, with their kernels and variables.
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include "emulator.h"

namespace {
// It is loaded when it is first used: a library may register hundreds.
struct Binary {
  const void* file;
  Module* module;
  std::map<std::string, Function> functions;

  Module* loaded() { return module ? module : module = emulator_load(file, UNKNOWN_SIZE); }

  Function* function(const std::string& name) {
    if (!functions.count(name)) functions[name] = loaded() ? emulator_function(module, name.c_str()) : Function{};
    return &functions[name];
  }
};

struct Symbol {
  Binary* binary;
  std::string name;
};

using Lock = std::lock_guard<std::mutex>;
std::mutex registry;

// Constructors and destructors of other libraries use it, so it is made early and never destroyed.
std::map<const void*, Symbol>& symbols() {
  static auto* by_host_address = new std::map<const void*, Symbol>;
  return *by_host_address;
}

hipError_t load(hipModule_t* handle, const void* file, size_t size) {
  if (!file) return failed(hipErrorInvalidValue);
  Module* module = emulator_load(file, size);
  return module ? answer(handle, hipModule_t(new Binary{nullptr, module, {}})) : failed(hipErrorInvalidImage);
}
}  // namespace

Function function_of(const void* host_function) {
  Lock lock(registry);
  auto found = symbols().find(host_function);
  return found == symbols().end() ? Function{} : *found->second.binary->function(found->second.name);
}

char* address_of_symbol(const void* symbol, uint64_t* size) {
  Lock lock(registry);
  auto found = symbols().find(symbol);
  Module* module = found == symbols().end() ? nullptr : found->second.binary->loaded();
  return module ? static_cast<char*>(emulator_variable(module, found->second.name.c_str(), size)) : nullptr;
}

// The wrapper has a magic number and a version, and then the bundle's address.
API Binary* __hipRegisterFatBinary(const void* const* wrapper) { return new Binary{wrapper[1], nullptr, {}}; }

API void __hipUnregisterFatBinary(Binary*) {}

API void __hipRegisterFunction(Binary* binary, const void* host_function, char*, const char* name) {
  Lock lock(registry);
  symbols()[host_function] = {binary, name};
}

API void __hipRegisterVar(Binary* binary, void* host_variable, char*, const char* name) {
  __hipRegisterFunction(binary, host_variable, nullptr, name);
}

// Host and device each reach a managed variable through a pointer.
API void __hipRegisterManagedVar(Binary* binary, void** pointer, void* initial, const char* name, size_t size) {
  *pointer = std::memcpy(emulator_allocate(size, Origin::Managed), initial, size);
  uint64_t pointer_size;
  __hipRegisterVar(binary, pointer, nullptr, name);
  if (char* on_device = address_of_symbol(pointer, &pointer_size)) std::memcpy(on_device, pointer, sizeof *pointer);
}

API hipError_t hipModuleLoadData(hipModule_t* module, const void* file) { return load(module, file, UNKNOWN_SIZE); }

API hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* file, unsigned, hipJitOption*, void**) {
  return hipModuleLoadData(module, file);
}

API hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return failed(hipErrorFileNotFound);
  std::string file(std::istreambuf_iterator<char>(stream), {});
  return load(module, file.data(), file.size());
}

API hipError_t hipModuleUnload(hipModule_t module) {
  if (!module) return failed(hipErrorInvalidValue);
  emulator_unload(reinterpret_cast<Binary*>(module)->module);
  delete reinterpret_cast<Binary*>(module);
  return hipSuccess;
}

API hipError_t hipModuleGetFunction(hipFunction_t* handle, hipModule_t module, const char* name) {
  if (!module || !name) return failed(hipErrorInvalidValue);
  Lock lock(registry);
  Function* function = reinterpret_cast<Binary*>(module)->function(name);
  return function->kernel ? answer(handle, hipFunction_t(function)) : failed(hipErrorNotFound);
}

API hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module, const char* name) {
  if (!module || !name) return failed(hipErrorInvalidValue);
  uint64_t size;
  void* found = emulator_variable(reinterpret_cast<Binary*>(module)->module, name, &size);
  if (address) *address = found;
  if (bytes) *bytes = size;
  return unless(found, hipErrorNotFound);
}
