//===- Status.h -------------------------------------------------*- C++ -*-===//
//
// How the runtime's parts report a failure.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_STATUS_H
#define FA3_RUNTIME_STATUS_H

#include "fa3-c/Runtime.h"

#include <sstream>
#include <string>

namespace mlir::fa3::runtime {

struct [[nodiscard]] Status {
  bool failed() const { return code != Fa3Success; }

  Fa3Status code = Fa3Success;
  std::string message;
};

template <typename... Parts>
Status fail(Fa3Status code, const Parts &...parts) {
  std::ostringstream message;
  (message << ... << parts);
  return {code, message.str()};
}

/// Returns the code, and keeps a failure's message for `fa3GetLastError`.
Fa3Status report(Status status);

} // namespace mlir::fa3::runtime

/// Returns from the calling function if `expression` fails.
#define FA3_TRY(expression)                                                    \
  if (::mlir::fa3::runtime::Status tried = (expression); tried.failed())       \
  return tried

#endif // FA3_RUNTIME_STATUS_H
