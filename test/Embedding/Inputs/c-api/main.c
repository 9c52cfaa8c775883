//===- main.c -------------------------------------------------------------===//
//
// Uses the C interface, and prints what happens for ../../c-api.test to check.
//
//===----------------------------------------------------------------------===//

#include "fa3-c/Compiler.h"
#include "fa3-c/Registration.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

#define TEXT mlirStringRefCreateFromCString

static const char *const source =
    "!t = tensor<?x64xf16>\n"
    "func.func @f(%x: !t, %scale: f32) -> !t {\n"
    "  %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t)\n"
    "       scale(%scale) causal\n"
    "  return %o : !t\n"
    "}\n";

static void print(MlirStringRef text, void *unused) {
  fwrite(text.data, 1, text.length, stdout);
}

static void report(const char *what, Fa3Status status) {
  printf("%s: %d %s\n", what, status, status ? fa3GetLastError() : "");
}

static void runPipeline(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  fa3RegisterDialects(registry);
  fa3RegisterPasses();
  fa3RegisterPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  MlirModule module = mlirModuleCreateParse(context, TEXT(source));
  MlirPassManager manager = mlirPassManagerCreate(context);
  mlirParsePassPipeline(mlirPassManagerGetAsOpPassManager(manager),
                        TEXT("builtin.module(fa3-pipeline)"), print, NULL);
  mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, NULL);
  mlirPassManagerDestroy(manager);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}

static void compileAndLaunch(void) {
  Fa3Program *program = NULL;
  MlirStringRef none = TEXT("");
  report("syntax", fa3ProgramCreate(TEXT("func.func"), none, none, &program));
  report("option", fa3ProgramCreate(TEXT(source), none, TEXT("x=1"), &program));
  report("entry", fa3ProgramCreate(TEXT(source), TEXT("g"), none, &program));
  report("valid", fa3ProgramCreate(TEXT(source), none, none, &program));
  print(fa3ProgramGetRemarks(program), NULL);
  print(fa3ProgramGetImage(program, 0), NULL);
  printf("launches: %d\n", (int)fa3ProgramGetNumLaunches(program));

  Fa3Kernel *kernel = NULL;
  MlirStringRef package = fa3ProgramGetPackage(program, 0);
  report("package", fa3KernelCreate(package.data, package.length, &kernel));
  fa3KernelDestroy(kernel);

  _Alignas(16) static char memory[32], result[16];
  const int64_t sizes[] = {300, 64}, fewer[] = {299, 64}, strides[] = {64, 1};
  float scale = 0.125F;
  Fa3Argument arguments[] = {{memory, Fa3F16, 2, sizes, strides},
                             {&scale, Fa3F32, 0, NULL, NULL},
                             {result, Fa3F16, 2, sizes, strides}};
  report("launch", fa3ProgramLaunch(program, arguments, 3, NULL));
  report("count", fa3ProgramLaunch(program, arguments, 2, NULL));
  arguments[0].data = memory + 2;
  report("alignment", fa3ProgramLaunch(program, arguments, 3, NULL));
  arguments[2].sizes = fewer;
  report("size", fa3ProgramLaunch(program, arguments, 3, NULL));
  arguments[1].type = Fa3I32;
  report("type", fa3ProgramLaunch(program, arguments, 3, NULL));
  fa3ProgramDestroy(program);
}

int main(void) {
  runPipeline();
  compileAndLaunch();
  return 0;
}
