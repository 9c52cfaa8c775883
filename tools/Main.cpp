//===- Main.cpp -----------------------------------------------------------===//
//
// Starts the tool `FA3_TOOL` with all of upstream's dialects and passes.
//
//===----------------------------------------------------------------------===//

#include "Tools.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  return mlir::fa3::FA3_TOOL(argc, argv, registry);
}
