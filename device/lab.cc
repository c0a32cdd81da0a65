#include "device/lab.h"

#include "support/text.h"

#include <llvm/Support/JSON.h>

#include <filesystem>

namespace tac::device {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

/// Of the files that tac-runner reads and writes.
constexpr int protocol = 1;

/// The elements of an object's list. None if it has no such list.
llvm::ArrayRef<json::Value> listOf(const json::Value &value, StringRef key) {
  const json::Array *list = value.getAsObject() ? value.getAsObject()->getArray(key) : nullptr;
  return list ? llvm::ArrayRef(list->data(), list->size()) : llvm::ArrayRef<json::Value>();
}

double numberOf(const json::Value &value, StringRef key) {
  return value.getAsObject() ? value.getAsObject()->getNumber(key).value_or(0) : 0;
}

std::string stringOf(const json::Value &value, StringRef key) {
  return value.getAsObject() ? value.getAsObject()->getString(key).value_or("").str() : "";
}

std::vector<Operator> operatorsOf(const json::Value &node) {
  std::vector<Operator> operators;
  for (const json::Value &index : listOf(node, "operators"))
    operators.emplace_back(numberOf(node, "subgraph"), index.getAsInteger().value_or(0));
  return operators;
}

Trial readTrial(const json::Value &subject) {
  Trial trial;
  for (const json::Value &problem : listOf(subject, "problems"))
    trial.problems.push_back(printable(problem.getAsString().value_or("")));
  for (const json::Value &node : listOf(subject, "refused"))
    llvm::append_range(trial.refused, operatorsOf(node));
  for (const json::Value &us : listOf(subject, "times_us"))
    trial.timesUs.push_back(us.getAsNumber().value_or(0));
  for (const json::Value &node : listOf(subject, "nodes"))
    trial.nodes.push_back({operatorsOf(node), numberOf(node, "us"), numberOf(node, "calls")});
  for (const json::Value &provider : listOf(subject, "providers"))
    trial.providers.push_back(printable(provider.getAsString().value_or("")));
  return trial;
}

Outputs readOutputs(const json::Value &subject, StringRef bytes) {
  Outputs outputs;
  for (const json::Value &output : listOf(subject, "outputs")) {
    const auto size = static_cast<size_t>(numberOf(output, "bytes"));
    outputs[{stringOf(output, "signature"), numberOf(output, "position")}] = {
        stringOf(output, "type"), numberOf(output, "zero_point"), bytes.take_front(size).str()};
    bytes = bytes.substr(size);
  }
  return outputs;
}

/// LiteRT's status codes say little, and its log has the cause.
std::string withFirstError(const std::string &failure, StringRef log) {
  for (StringRef line : llvm::split(log, '\n'))
    if ((line.consume_front("ERROR: ") && !line.starts_with("Following operations")) ||
        (line.contains("dynamic-sized tensors") && line.consume_front("WARNING: ")))
      return text("{0}: {1}", printable(failure), printable(line.trim().take_front(300)));
  return printable(failure);
}

} // namespace

Subject Subject::following(std::string file, const v1::Plan &plan) {
  Subject subject{.file = std::move(file), .followsPlan = true};
  for (const v1::Plan::Graph &graph : plan.graphs())
    for (const v1::Plan::Partition &partition : graph.partitions())
      subject.usesGpu |= sameName(partition.device(), gpuDevice);
  return subject;
}

std::vector<std::pair<std::string, Subject>> stockSettings(const std::string &file, bool withGpu,
                                                           bool withBuiltin) {
  std::vector<std::pair<std::string, Subject>> settings = {{"CPU", {.file = file}}};
  if (withBuiltin)
    settings.push_back({"built-in kernels", {.file = file, .usesXnnpack = false}});
  if (withGpu)
    settings.push_back({"GPU", {.file = file, .usesGpu = true}});
  return settings;
}

double Trial::quantileUs(double share) const {
  if (timesUs.empty())
    return 0;
  std::vector<double> sorted = timesUs;
  llvm::sort(sorted);
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - static_cast<double>(below));
}

absl::StatusOr<Lab> Lab::open(const LabOptions &options) {
  Lab lab;
  lab.options = options;
  TAC_ASSIGN_OR_RETURN(lab.machine, options.kind == Runtime::OnnxRuntime
                                        ? Machine::openForOnnx()
                                        : Machine::open(options.runtime, options.adb));
  return lab;
}

absl::Status Lab::put(const std::string &file, StringRef bytes, const std::string &origin) {
  if (runtime() == Runtime::OnnxRuntime && !origin.empty()) {
    folders[file] = std::filesystem::absolute(origin).parent_path();
    if (!json::isUTF8(folders[file]))
      return invalid("the path {0} is not UTF-8", quote(folders[file]));
  }
  return machine->put(file, bytes);
}

std::string Lab::description() const {
  return text("{0}, {1}{2}{3}", machine->name(), counted(options.threads, "thread"),
              options.fp16 ? ", fp16" : "", options.cpuTime ? ", in CPU time" : "");
}

absl::StatusOr<std::vector<Trial>> Lab::run(llvm::ArrayRef<Subject> subjects, uint32_t runs,
                                            double seconds, Outputs *outputs) {
  if (!json::isUTF8(machine->runtime()))
    return invalid("the path {0} is not UTF-8", quote(machine->runtime()));
  json::Array list;
  for (const Subject &subject : subjects)
    list.push_back(json::Object{{"file", subject.file},
                                {"gpu", subject.usesGpu},
                                {"xnnpack", subject.usesXnnpack},
                                {"follow", subject.followsPlan},
                                {"profile", subject.isProfiled},
                                {"pieces", subject.pieces},
                                {"providers", subject.providers}});
  json::Object external;
  for (const auto &[file, folder] : folders)
    external[file] = folder;
  const json::Value request = json::Object{
      {"protocol", protocol}, {"runtime", machine->runtime()}, {"threads", options.threads},
      {"fp16", options.fp16}, {"cpu_time", options.cpuTime},   {"runs", runs},
      {"seconds", seconds},   {"timeout", trialSeconds},       {"subjects", std::move(list)},
      {"sized_by", sizedBy},  {"folders", std::move(external)}};
  TAC_RETURN_IF_ERROR(machine->put("request.json", text("{0}", request)));
  TAC_ASSIGN_OR_RETURN(const Machine::Exit exit, machine->startRunner());
  if (!exit.crash.empty())
    return std::vector(subjects.size(),
                       Trial{.fault = v1::Measurements::FAULT_CRASHES, .detail = exit.crash});

  TAC_ASSIGN_OR_RETURN(const std::string written, machine->get("result.json"));
  llvm::Expected<json::Value> result = json::parse(written);
  if (!result)
    return invalid("tac-runner wrote no result: {0}", toString(result.takeError()));
  if (const std::string why = stringOf(*result, "unusable"); !why.empty())
    return invalid("{0} cannot be used on {1}: {2}", nameOf(runtime()), machine->name(),
                   printable(why));
  if (listOf(*result, "subjects").size() != subjects.size())
    return std::vector(subjects.size(),
                       Trial{.fault = v1::Measurements::FAULT_FAILS,
                             .detail = withFirstError(stringOf(*result, "failure"), exit.log)});
  if (outputs) {
    TAC_ASSIGN_OR_RETURN(const std::string bytes, machine->get("outputs.bin"));
    *outputs = readOutputs(listOf(*result, "subjects").front(), bytes);
  }
  std::vector<Trial> trials;
  llvm::transform(listOf(*result, "subjects"), std::back_inserter(trials), readTrial);
  return trials;
}

absl::Status Lab::setReference(const std::string &file, const std::string &planned) {
  sizedBy = planned;
  Outputs usual;
  Outputs builtin;
  TAC_ASSIGN_OR_RETURN(const auto first, run(Subject{.file = file}, 0, 0, &usual));
  TAC_ASSIGN_OR_RETURN(const auto second,
                       run(Subject{.file = file, .usesXnnpack = false}, 0, 0, &builtin));
  if (first[0].fault && second[0].fault)
    return invalid("the model does not run on the CPU of {0}: {1}", machine->name(),
                   first[0].detail);
  referenceUsesXnnpack = !first[0].fault;
  outputCheck.emplace(referenceUsesXnnpack ? usual : builtin, builtin, options.tolerance,
                      options.fp16);
  return absl::OkStatus();
}

absl::StatusOr<Trial> Lab::check(const Subject &subject) {
  Outputs outputs;
  TAC_ASSIGN_OR_RETURN(std::vector<Trial> trials, run(subject, 0, 0, &outputs));
  Trial &trial = trials.front();
  if (trial.fault)
    return std::move(trial);
  trial.comparison = outputCheck->compare(outputs);
  if (!trial.comparison.matches()) {
    trial.fault = v1::Measurements::FAULT_WRONG_VALUES;
    trial.detail = trial.comparison.describe();
  }
  return std::move(trial);
}

absl::StatusOr<std::vector<Trial>> Lab::time(llvm::ArrayRef<Subject> subjects, double seconds) {
  constexpr double longest = trialSeconds / 3.0;
  TAC_ASSIGN_OR_RETURN(std::vector<Trial> trials,
                       run(subjects, options.runs, std::min(seconds, longest), nullptr));
  if (trials.front().fault)
    return invalid("a model that ran once did not run when it was timed: {0}",
                   trials.front().detail);
  return trials;
}

} // namespace tac::device
