#pragma once

#include "formats/tflite/control_edges.h"
#include "formats/tflite/file_layout.h"
#include "formats/tflite/tensor_writer.h"
#include "formats/tflite/writer.h"

#include <map>

namespace tac::tflite {

/// What the subgraphs of a file share while they are written.
struct WriteContext {
  explicit WriteContext(uint64_t alignment) : layout(builder, alignment) {}

  flatbuffers::FlatBufferBuilder builder;
  FileLayout layout;
  BufferTable buffers;
  /// By function name.
  llvm::StringMap<int32_t> subgraphs;

  // Filled in while writing.
  std::vector<flatbuffers::Offset<wire::OperatorCode>> codes;
  /// By builtin code, version and custom code.
  std::map<std::tuple<int32_t, int, llvm::StringRef>, uint32_t> codeIndices;
  /// Each with its place among the file's signatures.
  std::vector<std::pair<int64_t, flatbuffers::Offset<wire::SignatureDef>>> signatures;
  ControlEdges controlEdges;
  OperatorPositions positions;
  /// Some DISPATCH_OP locates its program in a way that is not known.
  bool hasUnmovableProgram = false;
};

/// Call for each function in the order of `context.subgraphs`.
absl::StatusOr<flatbuffers::Offset<wire::SubGraph>> writeSubgraph(WriteContext &context,
                                                                  mlir::func::FuncOp function);

} // namespace tac::tflite
