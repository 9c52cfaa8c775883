//===- Package.h ------------------------------------------------*- C++ -*-===//
//
// A whole call as data: its kernels, and the functions that launch them.
//
// A function is a list of steps over numbered registers, each of which holds a
// scalar or a view of a tensor. The first registers are its operands. Steps
// check sizes, choose between alternatives, make views and scratch tensors, and
// launch kernels. Calls only go forward, and jumps go back only in counted
// loops.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_RUNTIME_PACKAGE_H
#define FA3_RUNTIME_PACKAGE_H

#include "fa3/Runtime/Recipe.h"
#include "fa3/Runtime/Scalars.h"
#include "fa3/Runtime/Signature.h"

namespace mlir::fa3::runtime {

/// Version 1 is one kernel with its operands, and has no checksum.
constexpr int64_t kPackageVersion = 2;

struct Step {
  /// Each comment lists the kind's `inputs`. These numbers are stored.
  enum Kind : uint8_t {
    /// (). The scalar whose bits are `number`.
    Constant,
    /// (operands...). The scalar function called `text`, whose first operand
    /// has the type `number`.
    Compute,
    /// (tensor). Its size in dimension `number`.
    Size,
    /// (). How many multiprocessors the call may use.
    Multiprocessors,
    /// (flag). Fails with `text` unless the flag is set.
    Check,
    /// (flag). Unless the flag is set, goes on at step `number`.
    Jump,
    /// (value).
    Move,
    /// (sizes...). A tensor of which only the shape is used.
    Shape,
    /// (sizes...). Scratch memory, or the tensor in register `number` if that
    /// is not -1 and can be viewed with these sizes.
    Allocate,
    /// (sizes...). The package's constant `number`, which has all elements or
    /// one for all.
    Data,
    /// (tensor, offsets..., sizes..., steps...). Errors call it `text`.
    Slice,
    /// (tensor, sizes...). A view if the strides allow one, and else a copy.
    Reshape,
    /// (tensor, dimensions...).
    Transpose,
    /// (tensor, indices...). Waits for the device, and reads an element.
    Read,
    /// (from, to). Does nothing if the two are the same view.
    Copy,
    /// (tensor, outputs...). The tensor, or a copy if it starts where one of
    /// these outputs does, and so could be overwritten before it is read.
    Protect,
    /// (value, output). Copies the value to an output of the function, whose
    /// sizes it checks first.
    Return,
    /// (operands...). Launches kernel `number`, which writes the last `result`
    /// of them.
    Launch,
    /// (operands...). Checks them against function `number`, and runs that.
    Call,
  };

  int64_t kind = Constant;
  std::vector<int64_t> inputs{};
  int64_t number = 0;
  /// The register and the element type of the result, for kinds that have one.
  int64_t result = 0, type = Fa3Index;
  std::string text{};
  /// What the `text` of a `Compute` names. It is not stored.
  ScalarFunction function = nullptr;
};

struct Function {
  /// The inputs, and then the outputs.
  std::vector<Operand> operands;
  int64_t numOutputs = 0;
  int64_t numRegisters = 0;
  std::vector<Step> steps{};
};

struct Package {
  std::string serialize() const;
  /// Reads a package of any version, and checks that it is whole.
  Status deserialize(std::string_view bytes);

  /// The first is the entry.
  std::vector<Function> functions;
  std::vector<Kernel> kernels;
  /// The row-major bytes of constant tensors.
  std::vector<std::string> constants;
};

/// Returns the function that only launches `kernel` on its operands.
Function wrapKernel(int64_t kernel, std::vector<Operand> operands,
                    int64_t numOutputs);

} // namespace mlir::fa3::runtime

#endif // FA3_RUNTIME_PACKAGE_H
