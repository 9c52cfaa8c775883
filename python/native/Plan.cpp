//===- Plan.cpp -----------------------------------------------------------===//
//
// Writes a function as JSON. fa3/_plan.py reads it.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "Recording.h"

#include "fa3/Target/Program/KernelPackage.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fa3;
namespace json = llvm::json;

/// Returns null for what no op that Python runs has.
static json::Value describe(Attribute attribute) {
  return TypeSwitch<Attribute, json::Value>(attribute)
      .Case([](IntegerAttr integer) -> json::Value {
        return integer.getValue().trySExtValue();
      })
      // JSON has no infinity.
      .Case([](FloatAttr number) {
        return llvm::formatv("{0:e17}", number.getValueAsDouble()).str();
      })
      .Case([](SplatElementsAttr splat) {
        return describe(splat.getSplatValue<Attribute>());
      })
      .Case([](DenseElementsAttr dense) {
        return json::Array(
            llvm::map_range(dense.getValues<Attribute>(), describe));
      })
      .Case([](RecipeAttr recipe) {
        json::Array operands;
        for (auto map : recipe.getTensorMaps().getAsRange<TensorMapAttr>())
          operands.push_back(map.getOperand());
        return json::Object{{"tma_operands", std::move(operands)}};
      })
      .Case([](DenseI64ArrayAttr array) {
        return json::Array(array.asArrayRef());
      })
      .Case([](ArrayAttr array) {
        return json::Array(llvm::map_range(array, describe));
      })
      .Default([](Attribute) { return nullptr; });
}

static json::Value describe(Type type) {
  json::Object result{
      {"element", llvm::formatv("{0}", getElementTypeOrSelf(type)).str()},
      {"shape", nullptr}};
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    result["shape"] = json::Array(
        llvm::map_range(tensor.getShape(), [](int64_t size) -> json::Value {
          return ShapedType::isDynamic(size) ? json::Value(nullptr) : size;
        }));
  else if (isa<ShapedType>(type))
    result["element"] = llvm::formatv("{0}", type).str();
  return result;
}

static std::string describe(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  return place ? llvm::formatv("line {0}", place.getLine()).str()
               : "an unknown line";
}

FailureOr<json::Value> fa3::describeFunction(func::FuncOp function) {
  json::Array types, steps;
  DenseMap<Value, size_t> numbers;
  auto number = [&](ValueRange values) {
    json::Array result;
    for (Value value : values) {
      auto [entry, isNew] = numbers.try_emplace(value, types.size());
      if (isNew)
        types.push_back(describe(value.getType()));
      result.push_back(entry->second);
    }
    return result;
  };

  json::Array arguments = number(function.getArguments());
  for (Operation &op : function.front()) {
    json::Object attributes;
    for (NamedAttribute attribute : op.getAttrDictionary())
      attributes[attribute.getName().str()] = describe(attribute.getValue());
    if (auto launch = dyn_cast<LaunchOp>(op)) {
      FailureOr<std::string> package = packageKernel(launch);
      if (failed(package))
        return failure();
      attributes["package"] = llvm::encodeBase64(*package);
      attributes["image"] = llvm::encodeBase64(getImage(launch));
      if (launch.getTrace())
        attributes["recording"] =
            describeRecording(launch, {}, /*isInterpreted=*/false);
    }
    steps.push_back(json::Object{{"op", op.getName().getStringRef().str()},
                                 {"location", describe(op.getLoc())},
                                 {"operands", number(op.getOperands())},
                                 {"results", number(op.getResults())},
                                 {"attributes", std::move(attributes)}});
  }
  json::Array resultTypes(llvm::map_range(
      function.getResultTypes(), [](Type type) { return describe(type); }));
  return json::Value(json::Object{{"arguments", std::move(arguments)},
                                  {"result_types", std::move(resultTypes)},
                                  {"types", std::move(types)},
                                  {"steps", std::move(steps)}});
}
