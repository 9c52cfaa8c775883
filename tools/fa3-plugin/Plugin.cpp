//===- Plugin.cpp ---------------------------------------------------------===//
//
// Lets a stock `mlir-opt` load fa3's dialects and passes.
//
//===----------------------------------------------------------------------===//

#include "fa3/Pipeline.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "fa3", FA3_VERSION,
          [](DialectRegistry *registry) { fa3::registerDialects(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "fa3", FA3_VERSION, fa3::registerPasses};
}
