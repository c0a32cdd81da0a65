#include "partitioner/rewrites/builders.h"

#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac::build {

Value transpose(Replacement &make, Value input, ArrayRef<int64_t> permutation) {
  const Shape shape = permuted(shapeOf(input), permutation);
  if (llvm::is_sorted(llvm::filter_to_vector(
          permutation, [&](int64_t axis) { return shapeOf(input)[axis] != 1; })))
    return make.reshape(input, shape);
  if (isStoredConstant(input))
    return make.rearranged(input, shape,
                           [&](const Array &array) { return array.transposed(permutation); });
  return make.op(OpKind::Transpose, {input, make.integers(permutation)}, withShape(input, shape));
}

Value slice(Replacement &make, Value input, ArrayRef<int64_t> begin, ArrayRef<int64_t> sizes) {
  if (sizes == shapeOf(input))
    return input;
  if (!isStoredConstant(input))
    return make.op(OpKind::Slice, {input, make.integers(begin), make.integers(sizes)},
                   withShape(input, sizes));
  SmallVector<Span> spans;
  for (const auto [first, length] : llvm::zip(begin, sizes))
    spans.push_back({first, 1, length, false});
  return make.rearranged(input, sizes, [&](const Array &array) { return array.sliced(spans); });
}

Value sliceAlong(Replacement &make, Value input, int64_t axis, int64_t start, int64_t size) {
  Shape begin(rankOf(input), 0);
  Shape sizes(shapeOf(input));
  begin[axis] = start;
  sizes[axis] = size;
  return slice(make, input, begin, sizes);
}

Value gather(Replacement &make, Value input, int64_t axis, ArrayRef<int64_t> indices) {
  Shape shape(shapeOf(input));
  shape[axis] = std::ssize(indices);
  if (isStoredConstant(input))
    return make.rearranged(input, shape,
                           [&](const Array &array) { return array.gathered(axis, indices); });
  return make.op(OpKind::Gather, {input, make.integers(indices)}, withShape(input, shape),
                 {make.integer("axis", axis), make.integer("batch_dims", 0)});
}

Value tile(Replacement &make, Value input, ArrayRef<int64_t> shape) {
  if (elementCount(input) == ShapedType::getNumElements(shape))
    return make.reshape(input, shape);
  if (isStoredConstant(input))
    return make.rearranged(input, shape,
                           [&](const Array &array) { return array.broadcast(shape); });
  const Shape own = padded(shapeOf(input), 1, std::ssize(shape));
  Shape multiples(shape);
  for (auto [multiple, size] : llvm::zip(multiples, own))
    multiple /= size;
  return make.op(OpKind::Tile, {make.reshape(input, own), make.integers(multiples)},
                 withShape(input, shape));
}

Value pad(Replacement &make, Value input, ArrayRef<int64_t> margins) {
  Shape shape(shapeOf(input));
  for (auto [axis, size] : llvm::enumerate(shape))
    size += margins[2 * axis] + margins[(2 * axis) + 1];
  if (shapeOf(input) == ArrayRef(shape))
    return input;
  return make.op(OpKind::Pad, {input, make.integers(margins, {rankOf(input), 2})},
                 withShape(input, shape));
}

Value concatenate(Replacement &make, ArrayRef<Value> parts, int64_t axis) {
  if (parts.size() == 1)
    return parts.front();
  Shape shape(shapeOf(parts.front()));
  for (const Value part : parts.drop_front())
    shape[axis] += shapeOf(part)[axis];
  return make.op(OpKind::Concatenation, parts, withShape(parts.front(), shape),
                 {make.integer("axis", axis), make.string(activationAttribute, "NONE")});
}

Value unary(Replacement &make, OpKind kind, Value input) {
  return make.op(kind, input, input.getType());
}

Value binary(Replacement &make, OpKind kind, Value a, Value b, StringRef activation) {
  SmallVector<NamedAttribute, 1> attributes;
  if (llvm::is_contained({OpKind::Add, OpKind::Div, OpKind::Mul, OpKind::Sub}, kind))
    attributes.push_back(make.string(activationAttribute, activation));
  return make.op(kind, {a, b}, withShape(a, broadcastShape(shapeOf(a), shapeOf(b))), attributes);
}

Value reduce(Replacement &make, OpKind kind, Value input, ArrayRef<int64_t> axes) {
  Shape shape(shapeOf(input));
  for (const int64_t axis : axes)
    shape[axis] = 1;
  return make.op(kind, {input, make.integers(axes)}, withShape(input, shape),
                 make.flag("keep_dims", true));
}

Value quantize(Replacement &make, Value input, Type element) {
  const auto type = RankedTensorType::get(shapeOf(input), element);
  return make.op(OpKind::Quantize, input, type, NamedAttribute("qtype", TypeAttr::get(type)));
}

Value cast(Replacement &make, Value input, Type element) {
  const auto type = RankedTensorType::get(shapeOf(input), element);
  return type == input.getType() ? input : make.op(OpKind::Cast, input, type);
}

Value convolution(Replacement &make, Value input, Value filter, Value bias, StringRef activation) {
  const ArrayRef<int64_t> in = shapeOf(input);
  const ArrayRef<int64_t> taps = shapeOf(filter);
  return make.op(
      OpKind::Conv2D,
      {input, filter, isAbsent(bias) ? make.floats(0.0F, taps[0]) : make.reshape(bias, taps[0])},
      withShape(input, {in[0], in[1] - taps[1] + 1, in[2] - taps[2] + 1, taps[0]}),
      {make.integer("dilation_h_factor", 1), make.integer("dilation_w_factor", 1),
       make.integer("stride_h", 1), make.integer("stride_w", 1), make.string("padding", "VALID"),
       make.string(activationAttribute, activation)});
}

} // namespace tac::build
