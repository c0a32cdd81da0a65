#pragma once

// The numbers of the fields of ONNX's messages that this folder interprets. Every other field is
// kept as bytes.

#include <cstdint>

namespace tac::onnx::field {

// NOLINTBEGIN(performance-enum-size): they are compared with tags, which have 32 bits.
namespace model {
enum : uint32_t {
  IrVersion = 1,
  Graph = 7,
  Opset = 8,
  Metadata = 14,
  Training = 20,
  Function = 25
};
} // namespace model
namespace opset {
enum : uint32_t { Domain = 1, Version = 2 };
} // namespace opset
namespace entry {
enum : uint32_t { Key = 1, Value = 2 };
} // namespace entry
namespace training {
enum : uint32_t { Initialization = 1, Algorithm = 2 };
} // namespace training
namespace function {
enum : uint32_t {
  Name = 1,
  Input = 4,
  Output = 5,
  Node = 7,
  Opset = 9,
  Domain = 10,
  DefaultAttribute = 11,
  Overload = 13
};
} // namespace function
namespace graph {
enum : uint32_t {
  Node = 1,
  Name = 2,
  Initializer = 5,
  Input = 11,
  Output = 12,
  ValueInfo = 13,
  SparseInitializer = 15
};
} // namespace graph
namespace node {
enum : uint32_t {
  Input = 1,
  Output = 2,
  Name = 3,
  Type = 4,
  Attribute = 5,
  Domain = 7,
  Overload = 8,
  Metadata = 9
};
} // namespace node
namespace attribute {
/// `Type` holds the number of the field that has the value, less one.
enum : uint32_t {
  Name = 1,
  Float = 2,
  Int = 3,
  String = 4,
  Tensor = 5,
  Graph = 6,
  Floats = 7,
  Ints = 8,
  Strings = 9,
  Tensors = 10,
  Graphs = 11,
  Type = 20,
  Reference = 21,
  SparseTensor = 22,
  SparseTensors = 23
};
} // namespace attribute
namespace tensor {
enum : uint32_t {
  Dims = 1,
  DataType = 2,
  FloatData = 4,
  Int32Data = 5,
  Int64Data = 7,
  Name = 8,
  RawData = 9,
  DoubleData = 10,
  Uint64Data = 11,
  ExternalData = 13
};
} // namespace tensor
namespace sparse {
enum : uint32_t { Values = 1, Indices = 2, Dims = 3 };
} // namespace sparse
namespace value_info {
enum : uint32_t { Name = 1, Type = 2 };
} // namespace value_info
namespace type {
enum : uint32_t { Tensor = 1, Sequence = 4 };
} // namespace type
namespace tensor_type {
enum : uint32_t { Element = 1, Shape = 2 };
} // namespace tensor_type
namespace shape {
enum : uint32_t { Dimension = 1 };
} // namespace shape
namespace dimension {
enum : uint32_t { Size = 1, Name = 2 };
} // namespace dimension
// NOLINTEND(performance-enum-size)

} // namespace tac::onnx::field
