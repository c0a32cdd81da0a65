#include "partitioner/calibration/observations.h"

#include "cost_models/calibration/measurement_table.h"
#include "hardware/profile.h"
#include "partitioner/calibration/onnx_observations.h"
#include "partitioner/calibration/report_observations.h"
#include "partitioner/problem/measured_costs.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <filesystem>

using namespace mlir;

namespace tac {
namespace {

class ObservationReader {
public:
  ObservationReader(const v1::Profile &profile, const GivenShapes &shapes, const ModelCheck &check)
      : check(check), profile(profile), shapes(shapes) {}

  absl::Status read(const MeasurementFile &file) {
    if (file.measured)
      return at(inFile(file.path), addMeasured(file, *file.measured));
    TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(file.path));
    if (withoutByteOrderMark(contents).ltrim().starts_with("{")) {
      v1::Measurements measured;
      TAC_RETURN_IF_ERROR(parseJson(contents, file.path, measured));
      return at(inFile(file.path), addMeasured(file, measured));
    }
    if (isOnnxProfile(contents))
      return at(inFile(file.path), addOnnxProfile(file, contents));
    if (isBenchmarkReport(contents)) {
      TAC_ASSIGN_OR_RETURN(const auto nodes, parseBenchmarkReport(contents, file.path));
      return at(inFile(file.path), addReport(file, nodes));
    }
    TAC_ASSIGN_OR_RETURN(const auto rows, parseMeasurementTable(contents, file.path));
    for (const Measurement &row : rows)
      TAC_RETURN_IF_ERROR(
          at(row.place, addRow(row, std::filesystem::path(file.path).parent_path())));
    return absl::OkStatus();
  }

  std::vector<Observation> observations;

private:
  /// Only the last model is kept, because a table's rows come model by model.
  absl::Status use(const std::string &path) {
    if (std::exchange(modelPath, path) != path) {
      TAC_ASSIGN_OR_RETURN(model, MeasuredModel::load(path, profile, shapes, check));
    }
    return absl::OkStatus();
  }

  absl::Status addReport(const MeasurementFile &file, ArrayRef<TimedNode> nodes) {
    if (file.model.empty())
      return invalid("a report of benchmark_model needs --model, the model that was timed");
    TAC_RETURN_IF_ERROR(use(file.model));
    if (model->runtime() != Runtime::LiteRt)
      return invalid("benchmark_model cannot have timed {0}, an ONNX model", quote(file.model));
    TAC_ASSIGN_OR_RETURN(const auto more, observeReport(*model, nodes, profile, file.device));
    llvm::append_range(observations, more);
    return absl::OkStatus();
  }

  absl::Status addOnnxProfile(const MeasurementFile &file, StringRef contents) {
    TAC_ASSIGN_OR_RETURN(const OnnxProfile timed, parseOnnxProfile(contents));
    if (file.model.empty())
      return invalid("a profile of ONNX Runtime needs --model, the model that was timed");
    TAC_RETURN_IF_ERROR(use(file.model));
    TAC_ASSIGN_OR_RETURN(const auto more, observeOnnxProfile(*model, timed, file.device));
    llvm::append_range(observations, more);
    return absl::OkStatus();
  }

  absl::Status addMeasured(const MeasurementFile &file, const v1::Measurements &measured) {
    const std::string beside = std::filesystem::path(file.path).parent_path() / measured.model();
    std::error_code ignored;
    if (file.model.empty() && !std::filesystem::is_regular_file(beside, ignored))
      return invalid("{0} is not beside it; give --model, the model that was tuned",
                     quote(measured.model()));
    TAC_RETURN_IF_ERROR(use(file.model.empty() ? beside : file.model));
    TAC_RETURN_IF_ERROR(model->checkFingerprints(measured));
    TAC_RETURN_IF_ERROR(checkMeasurements(measured, profile, model->problem()));
    for (const v1::Measurements::Device &device : measured.devices()) {
      TAC_ASSIGN_OR_RETURN(const int index, findDeviceIndex(profile, device.name()));
      // The cost of an op in a loop depends on the assumed trips, and a rewritten op is other work.
      for (const v1::Measurements::Op &op : device.ops())
        if (op.graph() == 0 && op.us() > 0 && model->problem().graphs[0].ops[op.op()].runsOn(index))
          observations.emplace_back(model->kernels(index, model->primaryRegion().ops[op.op()]))
              .measuredUs = op.us();
      if (index != search::host && device.launch_us() > 0)
        observations.emplace_back(model->launch(index)).measuredUs = device.launch_us();
    }
    return absl::OkStatus();
  }

  absl::Status addRow(const Measurement &row, const std::filesystem::path &folder) {
    TAC_ASSIGN_OR_RETURN(const int device, findDeviceIndex(profile, row.device));
    std::error_code ignored;
    const bool isBesideTable = std::filesystem::exists(folder / row.model, ignored);
    TAC_RETURN_IF_ERROR(use(isBesideTable ? (folder / row.model).string() : row.model));
    TAC_ASSIGN_OR_RETURN(Observation observation,
                         row.ops ? model->someOps(device, row.ops->first, row.ops->second)
                                 : model->whole(device));
    observation.measuredUs = row.latencyUs;
    if (!row.family.empty())
      observation.family = row.family;
    observations.push_back(std::move(observation));
    return absl::OkStatus();
  }

  const ModelCheck &check;
  const v1::Profile &profile;
  const GivenShapes &shapes;
  std::string modelPath;
  std::unique_ptr<MeasuredModel> model;
};

} // namespace

absl::StatusOr<std::vector<Observation>> readObservations(const v1::Profile &profile,
                                                          ArrayRef<MeasurementFile> files,
                                                          const GivenShapes &shapes,
                                                          const ModelCheck &check) {
  ObservationReader reader(profile, shapes, check);
  for (const MeasurementFile &file : files)
    TAC_RETURN_IF_ERROR(reader.read(file));
  if (reader.observations.empty())
    return invalid("the files hold no time above zero");
  if (!llvm::all_equal(
          llvm::map_range(reader.observations, std::mem_fn(&Observation::isOnnxRuntime))))
    return invalid("some times are LiteRT's and some ONNX Runtime's; fit a profile for each");
  for (const Observation &observation : reader.observations)
    if (const v1::Device &device = profile.devices(observation.device); !device.op_costs().empty())
      return invalid("{0} of {1} has op_costs, which cannot be fitted; start from another profile",
                     device.name(), quote(profile.name()));
  return std::move(reader.observations);
}

} // namespace tac
