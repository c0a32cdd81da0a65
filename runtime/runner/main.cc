// tac-runner FOLDER: carries out FOLDER/request.json, and writes result.json and outputs.bin there.
// `tacctl` starts one for each trial, so that a driver's crash ends only the trial. The two come
// from one release; device/lab.cc writes the request and reads the result.

#include "runtime/accelerator.h"
#include "runtime/runner/node_timer.h"
#include "runtime/split_model.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <random>
#include <unistd.h>

namespace tac::runtime {
namespace {

using nlohmann::json;
using Tensor = SplitModel::Tensor;

constexpr int protocol = 1;

double microsecondsOf(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (static_cast<double>(now.tv_sec) * 1e6) + (static_cast<double>(now.tv_nsec) / 1e3);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

template <typename Value>
void append(std::string &bytes, Value value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
}

/// The same on every machine. Floats lie between -1 and 1. Wide integers may be indices or masks,
/// so they are 0 or 1, and the first is 1.
std::string sampleInput(const ElementType &type, size_t size, size_t position) {
  std::mt19937 random(position + 1);
  std::string bytes;
  while (bytes.size() < size) {
    const uint32_t bits = random();
    const double real = (bits / 2147483648.0) - 1;
    const uint64_t flag = bytes.empty() ? 1 : bits % 2;
    if (type.name == "f32" || type.name == "c64")
      append(bytes, static_cast<float>(real));
    else if (type.name == "f64" || type.name == "c128")
      append(bytes, real);
    else if (type.name == "f16")
      append(bytes, static_cast<uint16_t>((bits & 0x87ff) | 0x3000));
    else if (type.name == "bf16")
      append(bytes, static_cast<uint16_t>((bits & 0x80ff) | 0x3e00));
    else if (type.bytes <= 2 && type.name != "bool")
      append(bytes, static_cast<uint8_t>(bits));
    else
      bytes.append(reinterpret_cast<const char *>(&flag), type.bytes);
  }
  return bytes;
}

/// A model under one setting. One run of it runs every signature.
class Subject {
public:
  Subject(LiteRt litert, const json &given, const json &request)
      : litert(litert), lock(litert.library, "LiteRtLockTensorBuffer"),
        unlock(litert.library, "LiteRtUnlockTensorBuffer"), isProfiled(given.at("profile")) {
    const CompileOptions options{given.at("gpu"), given.at("xnnpack"), request.at("fp16"),
                                 request.at("threads")};
    if (options.usesGpu && !hasGpuAccelerator(litert.library, litert.environment))
      throw Error("LiteRT found no GPU accelerator");
    setAcceleratorSettings({.isOff = !given.at("follow"),
                            .report = [this](const Report &report) { receive(report); },
                            .pieces = given.at("pieces")});
    const std::string file = given.at("file");
    if (file.ends_with(".json"))
      loadSplit(file, options);
    else
      loadWhole(file, options);
    for (Entry &entry : entries)
      for (const Tensor &input : entry.inputs)
        entry.samples.push_back(
            sampleInput(elementType(input.port.type.element), sizeOf(input), input.port.position));
  }

  /// Writes the inputs and waits for the outputs, as an app must.
  void run() {
    double waitUs = 0;
    for (Entry &entry : entries) {
      for (size_t index = 0; index < entry.inputs.size(); ++index)
        access(entry.inputs[index], true,
               [&](char *data) { entry.samples[index].copy(data, std::string::npos); });
      entry.run();
      const double start = microsecondsOf(CLOCK_MONOTONIC);
      for (const Tensor &output : entry.outputs)
        access(output, false, [](char * /*data*/) {});
      waitUs = microsecondsOf(CLOCK_MONOTONIC) - start;
    }
    if (isProfiled)
      timer.finishRun(waitUs);
  }

  void writeOutputs(std::ostream &stream) {
    for (const Entry &entry : entries)
      for (const Tensor &output : entry.outputs) {
        const size_t size = sizeOf(output);
        access(output, false, [&](char *data) { stream.write(data, size); });
        result["outputs"].push_back({{"signature", entry.key},
                                     {"position", output.port.position},
                                     {"type", elementType(output.port.type.element).name},
                                     {"zero_point", output.port.zeroPoint},
                                     {"bytes", size}});
      }
  }

  json finish() {
    result["times_us"] = timesUs;
    for (const NodeTimer::Entry &node : timer.entries)
      if (!node.samples.empty())
        result["nodes"].push_back({{"subgraph", node.subgraph},
                                   {"operators", node.operators},
                                   {"us", median(node.samples)},
                                   {"calls", node.callsPerRun}});
    return result;
  }

  std::vector<double> timesUs;

private:
  struct Entry {
    std::string key;
    std::function<void()> run;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<std::string> samples;
  };

  void receive(const Report &report) {
    if (!report.isFollowed())
      result["problems"].push_back(report.text());
    for (const int node : report.refused)
      result["refused"].push_back({{"subgraph", report.subgraph}, {"operators", {node}}});
    if (isProfiled)
      timer.watch(report.context, report.subgraph);
  }

  void loadWhole(const std::string &file, const CompileOptions &options) {
    const auto model = std::make_shared<CompiledModel>(litert, file, options);
    for (size_t index = 0; index < model->signatures().size(); ++index) {
      const Signature &signature = model->signatures()[index];
      Entry &entry = entries.emplace_back(Entry{signature.key});
      const auto bind = [&](const std::vector<Port> &ports, std::vector<Tensor> &tensors) {
        std::vector<void *> buffers;
        buffers.reserve(ports.size());
        for (const Port &port : ports)
          buffers.push_back(
              tensors.emplace_back(Tensor{port, makeBuffer(litert, port)}).buffer.get());
        return buffers;
      };
      entry.run = [model, index, inputs = bind(signature.inputs, entry.inputs),
                   outputs = bind(signature.outputs, entry.outputs)]() mutable {
        model->run(index, inputs, outputs);
      };
    }
  }

  void loadSplit(const std::string &file, const CompileOptions &options) {
    const Manifest manifest = readManifest(file);
    for (size_t graph = 0; graph < manifest.graphs.size(); ++graph) {
      const Manifest::Graph &own = manifest.graphs[graph];
      if (graph > 0 && own.signatures.empty())
        continue;
      const auto split = std::make_shared<SplitModel>(litert, file, manifest, graph, options);
      for (size_t step = 0; step < own.steps.size(); ++step)
        if (const std::string &device = own.steps[step].device;
            !sameDevice(device, "CPU") && !sameDevice(device, xnnpackDevice) &&
            !split->steps[step].model.isFullyOffloaded())
          result["problems"].push_back("ops of step " + std::to_string(step) +
                                       " ran on the CPU, not on " + quote(device));
      for (std::vector<Tensor> *tensors : {&split->inputs, &split->outputs})
        for (size_t place = 0; place < tensors->size(); ++place)
          (*tensors)[place].port.position = place;
      for (const std::string &key :
           own.signatures.empty() ? std::vector<std::string>(1) : own.signatures)
        entries.push_back({key, [split] { split->run(); }, split->inputs, split->outputs});
    }
  }

  size_t sizeOf(const Tensor &tensor) const {
    size_t size = 0;
    call(litert.library, "LiteRtGetTensorBufferPackedSize", tensor.buffer.get(), &size);
    return size;
  }

  template <typename Use>
  void access(const Tensor &tensor, bool writes, Use use) {
    void *data = nullptr;
    lock(tensor.buffer.get(), &data, writes ? 1 : 0);
    use(static_cast<char *>(data));
    unlock(tensor.buffer.get());
  }

  LiteRt litert;
  Function<void *, void **, int> lock;
  Function<void *> unlock;
  bool isProfiled;
  NodeTimer timer;
  std::vector<Entry> entries;
  json result = json::object();
};

LiteRt openLiteRt(const std::string &folder) {
  LiteRt litert{dlopen((folder + "/libLiteRt.so").c_str(), RTLD_NOW)};
  if (!litert.library)
    throw Error(dlerror());
  constexpr int libraryFolderTag = 22;
  constexpr int stringType = 8;
  const struct {
    int tag;
    alignas(8) int type;
    alignas(8) const char *value;
  } option = {libraryFolderTag, stringType, folder.c_str()};
  call(litert.library, "LiteRtCreateEnvironment", 1, &option, &litert.environment);
  redirectAccelerators(litert.library, litert.environment);
  return litert;
}

/// The subjects take turns, so that heat and other load affect all of them alike.
void time(std::deque<Subject> &subjects, const json &request) {
  constexpr int leastRuns = 5;
  constexpr double coldCacheMattersUs = 50e3;
  const clockid_t clock = request.at("cpu_time") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
  const double end = microsecondsOf(CLOCK_MONOTONIC) + (request.at("seconds").get<double>() * 1e6);
  const int runs = request.at("runs");
  for (int round = 0; round < runs && (round < leastRuns || microsecondsOf(CLOCK_MONOTONIC) < end);
       ++round)
    for (Subject &subject : subjects) {
      // The subject before this one has left the caches cold.
      if (subjects.size() > 1 && (round == 0 || subject.timesUs.back() < coldCacheMattersUs))
        subject.run();
      const double start = microsecondsOf(clock);
      subject.run();
      subject.timesUs.push_back(microsecondsOf(clock) - start);
    }
}

json serve(const json &request, std::deque<Subject> &subjects) {
  if (request.at("protocol") != protocol)
    return {{"unusable", "tac-runner is of another release than tacctl"}};
  alarm(request.at("timeout"));
  const std::string folder = request.at("runtime");
  LiteRt litert;
  try {
    litert = openLiteRt(folder);
  } catch (const Error &error) {
    return {{"unusable", error.what()}};
  }
  for (const json &given : request.at("subjects")) {
    Subject &subject = subjects.emplace_back(litert, given, request);
    // The second run also shows whether state was kept from the first.
    subject.run();
    subject.run();
  }
  std::ofstream outputs("outputs.bin", std::ios::binary);
  if (request.at("runs") == 0)
    subjects.at(0).writeOutputs(outputs);
  if (!outputs.flush())
    return {{"unusable", "tac-runner cannot write its outputs"}};
  time(subjects, request);
  json result;
  for (Subject &subject : subjects)
    result["subjects"].push_back(subject.finish());
  return result;
}

} // namespace
} // namespace tac::runtime

int main(int count, char **arguments) try {
  if (count != 2 || chdir(arguments[1]) != 0) {
    std::fputs("usage: tac-runner FOLDER\n'tacctl run' and 'tacctl tune' start this.\n", stderr);
    return 2;
  }
  std::deque<tac::runtime::Subject> subjects;
  nlohmann::json result;
  try {
    result = serve(nlohmann::json::parse(std::ifstream("request.json")), subjects);
  } catch (const std::exception &error) {
    result = {{"failure", error.what()}};
  }
  std::ofstream file("result.json");
  file << result.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // Without destructors: a driver that crashes while it shuts down has not failed the trial.
  _exit(file.flush() ? 0 : 1);
} catch (const std::exception &error) {
  std::fprintf(stderr, "tac-runner: %s\n", error.what());
  return 1;
}
