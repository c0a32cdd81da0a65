#include "partitioner/deploy/runtime_metadata.h"

#include "formats/registry.h"
#include "partitioner/deploy/stored_plan.h"
#include "partitioner/deploy/written_problem.h"

#include <partitioner/deploy/runtime_metadata_generated.h>

using namespace mlir;

namespace tac {

absl::Status writeRuntimeMetadata(const PartitionedModule &partitioned, llvm::raw_ostream &stream) {
  // Only the writer knows how it numbers subgraphs and operators.
  OperatorPositions positions;
  const auto remember = [&](const OperatorPositions &written) {
    positions = written;
    return std::string();
  };
  llvm::raw_null_ostream nowhere;
  TAC_RETURN_IF_ERROR(deploymentFormat().write(
      partitioned.module, {.metadataName = planMetadataName, .metadata = remember}, nowhere));

  flatbuffers::FlatBufferBuilder builder;
  std::vector<std::vector<flatbuffers::Offset<rtmeta::OpMetadata>>> subgraphs(
      partitioned.facts().calls().functions().size());
  const WrittenProblem written(partitioned);
  for (const auto [region, graph, schedule] :
       llvm::zip(written.regions, written.problem.graphs, written.schedules))
    for (const search::Partition &partition : schedule)
      for (const int op : partition.ops) {
        std::vector<float> costs;
        for (const std::optional<double> us : graph.ops[op].costUs)
          costs.push_back(static_cast<float>(us.value_or(-1)));
        const OperatorPosition position = positions.lookup(region.ops[op]);
        subgraphs[position.subgraph].push_back(rtmeta::CreateOpMetadataDirect(
            builder, position.index, static_cast<uint8_t>(partition.device), &costs));
      }

  const auto devices = llvm::map_range(written.problem.devices, std::mem_fn(&search::Device::name));
  const std::vector<std::string> names(devices.begin(), devices.end());
  std::vector<flatbuffers::Offset<rtmeta::SubgraphMetadata>> tables;
  tables.reserve(subgraphs.size());
  for (const auto &ops : subgraphs)
    tables.push_back(rtmeta::CreateSubgraphMetadataDirect(builder, &ops));
  const auto hardware =
      rtmeta::CreateHardwareMetadata(builder, builder.CreateVectorOfStrings(names));
  builder.Finish(rtmeta::CreateRuntimeMetadataDirect(builder, hardware, &tables));
  stream << llvm::toStringRef({builder.GetBufferPointer(), builder.GetSize()});
  return absl::OkStatus();
}

} // namespace tac
