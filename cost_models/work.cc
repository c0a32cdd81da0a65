#include "cost_models/work.h"

#include "dialect/op_semantics.h"

#include <cmath>

using namespace mlir;

namespace tac {
namespace {

using FlopCount = double (*)(const OpView &);

struct Kernel {
  v1::KernelClass kernel = v1::KERNEL_CLASS_UNSPECIFIED;
  FlopCount flops = nullptr;
  /// Reads no more than it writes, however large its operands are.
  bool isSelective = false;
};

double size(const TensorFacts &tensor, int64_t axis) {
  return static_cast<double>(std::max<int64_t>(1, tensor.dimension(axis)));
}

double none(const OpView & /*op*/) { return 0; }

template <int Flops>
double perOutput(const OpView &op) {
  return Flops * op.output().elements();
}

template <int Flops>
double perInput(const OpView &op) {
  return Flops * op.input(0).elements();
}

/// Each element of the result, or of the input if transposed, meets one channel's share of the
/// filter. `Data` is -1 for the result.
template <int Data, int ChannelAxis>
double filtered(const OpView &op) {
  const TensorFacts &filter = op.input(1);
  const TensorFacts &data = Data < 0 ? op.output() : op.input(Data);
  return 2 * data.elements() * filter.elements() / size(filter, ChannelAxis);
}

double batchMatmul(const OpView &op) {
  return 2 * op.output().elements() * size(op.input(0), op.integer("adj_x", 0) != 0 ? -2 : -1);
}

/// Every weight matrix is applied once for each time step of each batch.
double recurrent(const OpView &op) {
  const double steps = op.input(0).elements() / size(op.input(0), -1);
  const ArrayRef<unsigned> state = stateOperands(op.type);
  double weights = 0;
  for (const auto [index, input] : llvm::enumerate(op.inputs))
    if (index > 0 && input->rank() == 2 && !llvm::is_contained(state, index))
      weights += input->elements();
  return 2 * steps * weights;
}

double pooled(const OpView &op) {
  const auto extent = [&](StringRef name, int axis) {
    return std::clamp(static_cast<double>(op.integer(name, 2)), 1.0, size(op.input(0), axis));
  };
  return op.output().elements() * extent("filter_height", 1) * extent("filter_width", 2);
}

double summed(const OpView &op) {
  return op.output().elements() * std::max(1.0, static_cast<double>(op.inputs.size()) - 1);
}

double responseNormalized(const OpView &op) {
  return op.output().elements() *
         ((4 * std::abs(static_cast<double>(op.integer("radius", 0)))) + 12);
}

double sorted(const OpView &op) {
  return op.input(0).elements() * std::log2(2 + size(op.output(), -1));
}

double fourier(const OpView &op) {
  const double points = 2 * size(op.output(), -1) * size(op.output(), -2);
  return 5 * op.output().elements() * std::log2(points);
}

/// Each box may be compared with each that is kept.
double suppressed(const OpView &op) { return 12 * size(op.input(0), 0) * size(op.output(), 0); }

const Kernel &kernelFor(StringRef type) {
  static const llvm::StringMap<Kernel> kernels = [] {
    llvm::StringMap<Kernel> result;
    const auto add = [&](Kernel kernel, std::initializer_list<StringRef> types) {
      for (const StringRef name : types)
        result[name] = kernel;
    };
    using namespace v1;
    add({KERNEL_CLASS_CONVOLUTION, filtered<-1, 0>}, {"conv_2d"});
    add({KERNEL_CLASS_CONVOLUTION, filtered<-1, -1>}, {"conv_3d"});
    add({KERNEL_CLASS_TRANSPOSED_CONVOLUTION, filtered<2, -1>},
        {"conv_3d_transpose", "transpose_conv"});
    add({KERNEL_CLASS_TRANSPOSED_CONVOLUTION, filtered<0, -1>},
        {"custom:Convolution2DTransposeBias"});
    add({KERNEL_CLASS_DEPTHWISE, filtered<-1, -1>}, {"depthwise_conv_2d"});
    add({KERNEL_CLASS_MATMUL, filtered<-1, 0>}, {"fully_connected"});
    add({KERNEL_CLASS_MATMUL, batchMatmul}, {"batch_matmul"});
    add({KERNEL_CLASS_MATMUL, recurrent}, {"svdf"});
    add({KERNEL_CLASS_RECURRENT, recurrent},
        {"basic_lstm", "bidirectional_sequence_lstm", "bidirectional_sequence_rnn", "lstm", "rnn",
         "unidirectional_sequence_lstm", "unidirectional_sequence_rnn"});
    add({KERNEL_CLASS_POOL, pooled},
        {"average_pool_2d", "custom:MaxPoolingWithArgmax2D", "l2_pool_2d", "max_pool_2d"});
    add({KERNEL_CLASS_REDUCTION, perInput<1>},
        {"arg_max", "arg_min", "cumsum", "mean", "reduce_all", "reduce_any", "reduce_max",
         "reduce_min", "reduce_prod", "segment_sum", "sum", "unsorted_segment_max",
         "unsorted_segment_min", "unsorted_segment_prod", "unsorted_segment_sum", "where"});
    add({KERNEL_CLASS_REDUCTION, perInput<3>}, {"l2_normalization", "NumericVerify"});
    add({KERNEL_CLASS_REDUCTION, perInput<12>}, {"log_softmax", "multinomial", "softmax"});
    add({KERNEL_CLASS_REDUCTION, responseNormalized}, {"local_response_normalization"});
    add({KERNEL_CLASS_REDUCTION, sorted}, {"topk_v2", "unique"});
    add({KERNEL_CLASS_REDUCTION, fourier}, {"rfft2d"});
    add({KERNEL_CLASS_REDUCTION, suppressed}, {"non_max_suppression_v4", "non_max_suppression_v5"});
    add({KERNEL_CLASS_ELEMENTWISE, perOutput<1>},
        {"abs",        "add",           "bitwise_xor", "ceil",        "equal",        "floor",
         "greater",    "greater_equal", "less",        "less_equal",  "logical_and",  "logical_not",
         "logical_or", "maximum",       "minimum",     "mul",         "neg",          "not_equal",
         "range",      "relu",          "relu6",       "relu_0_to_1", "relu_n1_to_1", "right_shift",
         "round",      "select",        "select_v2",   "sign",        "square",       "sub"});
    add({KERNEL_CLASS_ELEMENTWISE, summed}, {"add_n"});
    add({KERNEL_CLASS_ELEMENTWISE, perOutput<2>}, {"leaky_relu", "prelu", "squared_difference"});
    add({KERNEL_CLASS_CONVERSION, perOutput<1>}, {"cast"});
    add({KERNEL_CLASS_CONVERSION, perOutput<2>}, {"dequantize", "quantize"});
    add({KERNEL_CLASS_HARD_SWISH, perOutput<4>}, {"hard_swish"});
    add({KERNEL_CLASS_ELEMENTWISE, perOutput<4>}, {"bucketize", "complex_abs", "div", "fake_quant",
                                                   "floor_div", "floor_mod", "rsqrt", "sqrt"});
    // A polynomial or two for each element.
    add({KERNEL_CLASS_ELEMENTWISE, perOutput<10>},
        {"atan2", "cos", "elu", "exp", "gelu", "log", "logistic", "pow", "random_standard_normal",
         "random_uniform", "sin", "tanh"});
    add({KERNEL_CLASS_RESIZE, perOutput<8>}, {"custom:Resampler", "resize_bilinear"});
    add({KERNEL_CLASS_RESIZE, none}, {"custom:MaxUnpooling2D", "resize_nearest_neighbor"});
    add({KERNEL_CLASS_COPY, none}, {"assign_variable",
                                    "batch_to_space_nd",
                                    "broadcast_args",
                                    "broadcast_to",
                                    "concatenation",
                                    "densify",
                                    "depth_to_space",
                                    "dilate",
                                    "dynamic_update_slice",
                                    "fill",
                                    "hashtable_import",
                                    "imag",
                                    "matrix_diag",
                                    "matrix_set_diag",
                                    "mirror_pad",
                                    "one_hot",
                                    "pack",
                                    "pad",
                                    "padv2",
                                    "read_variable",
                                    "real",
                                    "reverse_sequence",
                                    "reverse_v2",
                                    "scatter_nd",
                                    "space_to_batch_nd",
                                    "space_to_depth",
                                    "sparse_to_dense",
                                    "split",
                                    "split_v",
                                    "tile",
                                    "transpose",
                                    "unpack"});
    add({KERNEL_CLASS_COPY, none, /*isSelective=*/true},
        {"embedding_lookup", "gather", "gather_nd", "hashtable", "hashtable_find", "hashtable_size",
         "rank", "shape", "slice", "strided_slice", "var_handle", "zeros_like"});
    add({KERNEL_CLASS_RESHAPE, none}, {"bitcast", "expand_dims", "reshape", "squeeze"});
    return result;
  }();
  static const Kernel unknown{.flops = [](const OpView &op) {
    return std::max(op.input(0).elements(), op.output().elements());
  }};
  const auto found = kernels.find(type);
  return found == kernels.end() ? unknown : found->second;
}

void describeChannels(const OpView &op, Work &work) {
  const TensorFacts &filter = op.input(1);
  if (op.type == "depthwise_conv_2d")
    work.channelsOut = filter.dimension(-1);
  if (op.type != "conv_2d" && op.type != "fully_connected" && op.type != "transpose_conv")
    return;
  work.channelsIn = filter.dimension(-1);
  work.channelsOut = filter.dimension(0);
  if (op.type != "conv_2d")
    return;

  const auto hasWindow = [&](int64_t side) {
    return filter.dimension(1) == side && filter.dimension(2) == side;
  };
  const auto isOne = [&](StringRef name) { return op.integer(name, 1) == 1; };
  const TensorFacts &result = op.output();
  if (const int64_t groups = op.input(0).dimension(-1) / std::max<int64_t>(1, work.channelsIn);
      groups > 1) {
    work.kernel = v1::KERNEL_CLASS_GROUPED;
    work.channelsOut /= groups;
  } else if (hasWindow(1)) {
    // On a single pixel, as in squeeze-and-excite blocks, runtimes use their matrix-vector kernel.
    const bool isOnePixel = result.dimension(1) == 1 && result.dimension(2) == 1;
    work.kernel = isOnePixel ? v1::KERNEL_CLASS_MATMUL : v1::KERNEL_CLASS_POINTWISE;
  } else if (hasWindow(3) && llvm::all_of(std::array{"stride_h", "stride_w", "dilation_h_factor",
                                                     "dilation_w_factor"},
                                          isOne)) {
    work.winogradTiles = std::ceil(size(result, 1) / 4) * std::ceil(size(result, 2) / 4);
  }
}

/// Of the kind of the part that computes most.
Work totalOf(ArrayRef<OpView> parts) {
  Work total;
  double most = -1;
  for (const OpView &part : parts) {
    Work other = workOf(part);
    if (other.flops > most) {
      most = other.flops;
      std::swap(total, other);
    }
    total.flops += other.flops;
    for (const auto traffic : {&Work::read, &Work::written, &Work::weights}) {
      (total.*traffic).elements += (other.*traffic).elements;
      (total.*traffic).bytes += (other.*traffic).bytes;
    }
  }
  return total;
}

v1::Precision precisionFor(StringRef inferenceType) {
  if (inferenceType == "FLOAT")
    return v1::PRECISION_FLOAT;
  if (inferenceType == "HYBRID")
    return v1::PRECISION_HYBRID;
  if (inferenceType == "QUANTIZED_UINT8")
    return v1::PRECISION_UINT8;
  return inferenceType == "QUANTIZED_INT16" ? v1::PRECISION_INT16 : v1::PRECISION_INT8;
}

} // namespace

v1::KernelClass generalClassOf(v1::KernelClass kernel) {
  switch (kernel) {
  case v1::KERNEL_CLASS_GROUPED:
  case v1::KERNEL_CLASS_POINTWISE:
  case v1::KERNEL_CLASS_TRANSPOSED_CONVOLUTION:
  case v1::KERNEL_CLASS_WINOGRAD:
    return v1::KERNEL_CLASS_CONVOLUTION;
  case v1::KERNEL_CLASS_RECURRENT:
    return v1::KERNEL_CLASS_MATMUL;
  case v1::KERNEL_CLASS_CONVERSION:
  case v1::KERNEL_CLASS_HARD_SWISH:
    return v1::KERNEL_CLASS_ELEMENTWISE;
  default:
    return kernel;
  }
}

StringRef inferenceTypeOf(const OpView &op) {
  bool hasFloat = false;
  const ElementType *narrow = nullptr;
  for (const TensorFacts *input : op.inputs) {
    const ElementType &element = input->element;
    hasFloat |= element.isFloat();
    // Wider integers are indices and biases. Of several narrow ones, the activation is widest.
    if (element.isInteger() && element.bits <= 16 && (!narrow || element.bits > narrow->bits))
      narrow = &element;
  }
  if (!narrow)
    return "FLOAT";
  if (hasFloat)
    return "HYBRID";
  if (narrow->bits == 16)
    return "QUANTIZED_INT16";
  return narrow->kind == ElementType::Kind::Signed ? "QUANTIZED_INT8" : "QUANTIZED_UINT8";
}

const TensorFacts *fusedOperand(const OpView &op) {
  const bool hasParts =
      op.meaning && op.meaning->kind != Meaning::Kind::Body && !op.meaning->parts.empty();
  const OpView &first = hasParts ? op.meaning->parts.front() : op;
  if (generalClassOf(kernelFor(first.type).kernel) != v1::KERNEL_CLASS_ELEMENTWISE)
    return nullptr;
  for (const TensorFacts *input : first.inputs) {
    Operation *producer = input->constant || input->variable || input->absent
                              ? nullptr
                              : input->value.getDefiningOp();
    if (producer && producer->getBlock() == op.op->getBlock() && input->value.hasOneUse() &&
        !input->sharedByMarker && (!hasParts || llvm::is_contained(op.inputs, input)) &&
        producer->getNumResults() == 1 && input->elements() == op.output().elements())
      return input;
  }
  return nullptr;
}

Work workOf(const OpView &op) {
  if (op.meaning)
    return totalOf(op.meaning->parts);
  Work work{.precision = precisionFor(inferenceTypeOf(op))};
  if (isControlFlow(op.op))
    return work;
  const Kernel &kernel = kernelFor(op.type);
  work.kernel = kernel.kernel;
  describeChannels(op, work);
  work.flops = kernel.flops(op);
  for (const TensorFacts *output : op.outputs)
    work.written.add(*output);
  for (const TensorFacts *input : op.inputs) {
    const bool isPartlyRead = kernel.isSelective && input->elements() > work.written.elements;
    (input->constant ? work.weights : work.read)
        .add(*input, isPartlyRead ? work.written.elements / input->elements() : 1);
  }
  return work;
}

} // namespace tac
