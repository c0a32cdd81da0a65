#include "cost_models/work.h"

#include "dialect/op_semantics.h"

#include <cmath>

using namespace mlir;

namespace tac {
namespace {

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

/// For an op that nothing is known about.
double perElement(const OpView &op) {
  return std::max(op.input(0).elements(), op.output().elements());
}

/// Each element of `data` is multiplied with the filter's weights for one channel.
double filtered(const OpView &op, const TensorFacts &data, int channelAxis) {
  const TensorFacts &filter = op.input(1);
  return 2 * data.elements() * filter.elements() / size(filter, channelAxis);
}

/// `ChannelAxis` is the filter's axis for the channels of the result.
template <int ChannelAxis>
double filterPerOutput(const OpView &op) {
  return filtered(op, op.output(), ChannelAxis);
}

/// For a transposed convolution. `ChannelAxis` is the filter's axis for the channels of the data.
template <int ChannelAxis>
double filterPerInput(const OpView &op) {
  return filtered(op, op.input(op.info->dataOperand), ChannelAxis);
}

double batchMatmul(const OpView &op) {
  return 2 * op.output().elements() * size(op.input(0), op.integer("adj_x", 0) != 0 ? -2 : -1);
}

/// Every weight matrix is applied once for each time step of each batch.
double recurrent(const OpView &op) {
  const double steps = op.input(0).elements() / size(op.input(0), -1);
  const OperandList &state = op.info->stateOperands;
  double weights = 0;
  for (const auto [index, input] : llvm::enumerate(op.inputs))
    if (index > 0 && input->rank() == 2 && !state.contains(index))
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

void setPixels(const TensorFacts &result, Work &work) {
  work.height = result.dimension(1);
  work.width = result.dimension(2);
}

void depthwiseChannels(const OpView &op, Work &work) {
  setPixels(op.output(), work);
  work.channelsOut = op.input(1).dimension(-1);
}

void denseChannels(const OpView &op, Work &work) {
  work.channelsIn = op.input(1).dimension(-1);
  work.channelsOut = op.input(1).dimension(0);
}

/// Also picks the special kernel that runtimes have for some shapes of convolution.
void convolutionChannels(const OpView &op, Work &work) {
  denseChannels(op, work);
  const TensorFacts &filter = op.input(1);
  const auto hasWindow = [&](int64_t side) {
    return filter.dimension(1) == side && filter.dimension(2) == side;
  };
  const auto isOne = [&](StringRef name) { return op.integer(name, 1) == 1; };
  const TensorFacts &result = op.output();
  setPixels(result, work);
  if (const int64_t groups = op.input(0).dimension(-1) / std::max<int64_t>(1, work.channelsIn);
      groups > 1) {
    work.kernel = v1::KERNEL_CLASS_GROUPED;
    work.groups = groups;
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

/// With fewer rows, a product waits for its weights, and not for arithmetic.
bool hasManyRows(const TensorFacts &result) {
  constexpr double fewestRows = 8;
  return result.elements() >= fewestRows * size(result, -1);
}

void productChannels(const OpView &op, Work &work) {
  denseChannels(op, work);
  if (hasManyRows(op.output()))
    work.kernel = v1::KERNEL_CLASS_GEMM;
}

void batchedProduct(const OpView &op, Work &work) {
  if (!op.input(0).constant && !op.input(1).constant)
    work.kernel = v1::KERNEL_CLASS_ATTENTION;
  else if (hasManyRows(op.output()))
    work.kernel = v1::KERNEL_CLASS_GEMM;
}

void reducedAxis(const OpView &op, Work &work) {
  const TensorFacts &input = op.input(0);
  const TensorFacts &result = op.output();
  // Without `keep_dims`, the result ends with the axis before.
  const bool dropsLast = size(result, -1) == 1 || size(result, -1) == size(input, -2);
  if (size(input, -1) > 1 && dropsLast && result.elements() * size(input, -1) == input.elements())
    work.kernel = v1::KERNEL_CLASS_NORMALIZATION;
}

/// Only the slice is touched if nothing else needs the old value. For an input of the graph, that
/// takes a caller who passes the result back in, as for a key-value cache.
void updatedSlice(const OpView &op, Work &work) {
  const TensorFacts &whole = op.input(0);
  const auto isReturn = [](Operation *user) { return user->hasTrait<OpTrait::IsTerminator>(); };
  if (whole.constant || !whole.value || !whole.value.hasOneUse() ||
      (isa<BlockArgument>(whole.value) && llvm::none_of(op.op->getUsers(), isReturn)))
    return;
  work.read = work.written = {};
  work.read.add(op.input(1));
  work.written.add(op.input(1));
}

struct WorkRow {
  OpKind kind;
  v1::KernelClass kernel;
  double (*flops)(const OpView &);
  void (*refine)(const OpView &, Work &);
  bool readsSelectively;
};

#define GET_workRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<WorkRow> workRules(workRows);

/// The sum of the parts' work, with the kernel class and precision of the part that computes most.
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
    for (const auto traffic : {&Work::read, &Work::written, &Work::weights})
      (total.*traffic).add(other.*traffic);
  }
  return total;
}

v1::Precision hybridPrecisionOf(const OpView &op) {
  if (llvm::any_of(op.inputs, std::mem_fn(&TensorFacts::blockwise)))
    return v1::PRECISION_HYBRID_BLOCKWISE;
  const auto isInt4 = [](const TensorFacts *input) {
    return input->element.isInteger() && input->element.bits <= 4;
  };
  return llvm::any_of(op.inputs, isInt4) ? v1::PRECISION_HYBRID_INT4 : v1::PRECISION_HYBRID;
}

v1::Precision precisionOf(const OpView &op) {
  // A lookup has no float operand, and only its result shows that it dequantizes.
  if (op.is(OpKind::EmbeddingLookup) && op.input(1).element.isInteger() &&
      op.output().element.isFloat())
    return hybridPrecisionOf(op);
  switch (inferenceTypeOf(op)) {
  case InferenceType::Float:
    return v1::PRECISION_FLOAT;
  case InferenceType::Hybrid:
    return hybridPrecisionOf(op);
  case InferenceType::Int8:
    return v1::PRECISION_INT8;
  case InferenceType::Uint8:
    return v1::PRECISION_UINT8;
  case InferenceType::Int16:
    return v1::PRECISION_INT16;
  }
  llvm_unreachable("every inference type has a case");
}

} // namespace

void Traffic::add(const TensorFacts &tensor, double share) {
  const double moved = share * tensor.elements();
  elements += moved;
  bytes += moved * tensor.element.bits / 8;
  parts.push_back({moved, tensor.dimension(-1), tensor.element.bits, tensor.element.isFloat()});
}

void Traffic::add(const Traffic &more) {
  elements += more.elements;
  bytes += more.bytes;
  parts.append(more.parts);
}

v1::KernelClass generalClassOf(v1::KernelClass kernel) {
  switch (kernel) {
  case v1::KERNEL_CLASS_CONVOLUTION_3D:
  case v1::KERNEL_CLASS_GROUPED:
  case v1::KERNEL_CLASS_POINTWISE:
  case v1::KERNEL_CLASS_TRANSPOSED_CONVOLUTION:
  case v1::KERNEL_CLASS_WINOGRAD:
    return v1::KERNEL_CLASS_CONVOLUTION;
  case v1::KERNEL_CLASS_ATTENTION:
  case v1::KERNEL_CLASS_GEMM:
  case v1::KERNEL_CLASS_RECURRENT:
    return v1::KERNEL_CLASS_MATMUL;
  case v1::KERNEL_CLASS_CONVERSION:
  case v1::KERNEL_CLASS_GELU:
  case v1::KERNEL_CLASS_HARD_SWISH:
    return v1::KERNEL_CLASS_ELEMENTWISE;
  case v1::KERNEL_CLASS_NORMALIZATION:
  case v1::KERNEL_CLASS_SOFTMAX:
    return v1::KERNEL_CLASS_REDUCTION;
  case v1::KERNEL_CLASS_LOOKUP:
  case v1::KERNEL_CLASS_PAD:
  case v1::KERNEL_CLASS_TRANSPOSE:
    return v1::KERNEL_CLASS_COPY;
  default:
    return kernel;
  }
}

const TensorFacts *fusedOperand(const OpView &op) {
  const bool hasParts = op.decomposition && op.decomposition->kind != Decomposition::Kind::Body &&
                        !op.decomposition->parts.empty();
  const OpView &first = hasParts ? op.decomposition->parts.front() : op;
  if (generalClassOf(workRules[first.info->kind].kernel) != v1::KERNEL_CLASS_ELEMENTWISE)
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
  if (op.decomposition)
    return totalOf(op.decomposition->parts);
  Work work{.precision = precisionOf(op)};
  if (isControlFlow(op.op))
    return work;
  const WorkRow &rules = workRules[op.info->kind];
  work.kernel = rules.kernel;
  work.flops = rules.flops(op);
  for (const TensorFacts *output : op.outputs)
    work.written.add(*output);
  for (const TensorFacts *input : op.inputs) {
    const bool isPartlyRead = rules.readsSelectively && input->elements() > work.written.elements;
    (input->constant ? work.weights : work.read)
        .add(*input, isPartlyRead ? work.written.elements / input->elements() : 1);
  }
  if (rules.refine)
    rules.refine(op, work);
  return work;
}

} // namespace tac
