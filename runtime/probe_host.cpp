// What must cross between clang's host code and torch's libraries: mangled names, strings, streams and exceptions.
#include <c10/util/Exception.h>

extern "C" int crosses() {
  try {
    TORCH_CHECK(false, "the answer is ", 42);
  } catch (const c10::Error& error) {
    return error.msg().find("the answer is 42") != std::string::npos;
  }
  return 0;
}
