//===- OldGlibc.cpp -------------------------------------------------------===//
//
// Lets the library load with glibc 2.34. LLVM and libstdc++ call `arc4random`
// if they were built with 2.36 or later.
//
//===----------------------------------------------------------------------===//

#include <cstdint>
#include <cstdlib>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" uint32_t __wrap_arc4random() {
  uint32_t bits = 0;
  if (getentropy(&bits, sizeof(bits)) != 0)
    std::abort();
  return bits;
}
