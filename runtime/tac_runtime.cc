#include "runtime/tac_runtime.h"

#include "runtime/accelerator.h"
#include "runtime/split_model.h"

#include <algorithm>

using namespace tac::runtime;

struct TacSplit : SplitModel {
  using SplitModel::SplitModel;
};

namespace {

namespace abi = tac::runtime::abi;

std::string &lastError() {
  thread_local std::string message;
  return message;
}

template <typename Result, typename Body>
Result guarded(Result onFailure, Body body) {
  try {
    return body();
  } catch (const std::exception &error) {
    lastError() = error.what();
    return onFailure;
  }
}

void require(const void *pointer, const char *name) {
  if (!pointer)
    throw Error(name + std::string(" is null"));
}

Settings settingsOf(const TacOptions *given) {
  const TacOptions options = given ? *given : TacOptions{};
  Settings settings{.isOff = options.mode == TacModeOff, .isStrict = options.mode == TacModeStrict};
  if (options.report)
    settings.report = [options](const Report &report) {
      const TacReport own = {report.device.c_str(),
                             report.subgraph,
                             report.plannedOps,
                             report.plannedOps - report.refused.size(),
                             report.plannedPartitions,
                             report.takenPartitions,
                             report.isFollowed() ? nullptr : report.problem.c_str()};
      options.report(&own, options.userData);
    };
  return settings;
}

/// The runtime sees only this delegate, but each node that replaces others has an inner one.
struct Wrapper : abi::Delegate {
  static int prepareAll(abi::Context *context, abi::Delegate *delegate) {
    const auto &self = static_cast<const Wrapper &>(*delegate);
    for (size_t index = 0; index < self.inner.size(); ++index) {
      abi::Delegate *own = self.inner[index];
      const Backend backend{self.devices[index],
                            [=] {
                              return own->isOpaque()
                                         ? own->builder->prepare(context, own, own->builder->data)
                                         : own->prepare(context, own);
                            },
                            index == 0 ? self.devices : std::vector<std::string>()};
      if (const int status = followPlan(context, backend, self.settings); status != abi::ok)
        return status;
    }
    return abi::ok;
  }

  void add(const TacDeviceDelegate &given) {
    require(given.device, "a device's name");
    require(given.delegate, "a delegate");
    auto *own = static_cast<abi::Delegate *>(given.delegate);
    if (!own->prepare && !own->builder)
      throw Error("a delegate has no Prepare");
    // XNNPACK takes what is left over, so it must come last.
    const size_t place = sameDevice(given.device, xnnpackDevice) ? inner.size() : accelerators++;
    inner.insert(inner.begin() + place, own);
    devices.insert(devices.begin() + place, given.device);
    const int64_t ownFlags = own->isOpaque() ? own->builder->flags : own->flags;
    flags |= ownFlags & ~(abi::allowsDynamicTensors | abi::hintsFullDelegation);
    flags &= ownFlags | ~abi::allowsDynamicTensors;
  }

  std::vector<abi::Delegate *> inner;
  std::vector<std::string> devices;
  size_t accelerators = 0;
  Settings settings;
};

void *bufferOf(const std::vector<SplitModel::Tensor> &tensors, size_t index) {
  return index < tensors.size() ? tensors[index].buffer.get() : nullptr;
}

size_t graphFor(const Manifest &manifest, const char *signature) {
  for (size_t index = 0; index < manifest.graphs.size(); ++index) {
    const std::vector<std::string> &keys = manifest.graphs[index].signatures;
    if (!signature || std::count(keys.begin(), keys.end(), signature) > 0)
      return index;
  }
  throw Error("the manifest has no signature " + quote(signature ? signature : ""));
}

} // namespace

const char *tacLastError() { return lastError().c_str(); }

int tacFollowPlans(void *litert, void *environment, const TacOptions *options) {
  return guarded(-1, [&] {
    require(environment, "the environment");
    setAcceleratorSettings(settingsOf(options));
    redirectAccelerators(litert, environment);
    return 0;
  });
}

void *tacCreateDelegate(const TacDeviceDelegate *delegates, size_t count,
                        const TacOptions *options) {
  return guarded<abi::Delegate *>(nullptr, [&] {
    require(count > 0 ? delegates : nullptr, "the list of delegates");
    auto wrapper = std::make_unique<Wrapper>();
    wrapper->prepare = Wrapper::prepareAll;
    wrapper->flags = abi::allowsDynamicTensors;
    wrapper->settings = settingsOf(options);
    for (const TacDeviceDelegate &given : std::span(delegates, count))
      wrapper->add(given);
    return wrapper.release();
  });
}

void tacDestroyDelegate(void *delegate) {
  delete static_cast<Wrapper *>(static_cast<abi::Delegate *>(delegate));
}

TacSplit *tacOpenSplit(void *litert, void *environment, const char *manifestPath,
                       const TacSplitOptions *options) {
  return guarded<TacSplit *>(nullptr, [&] {
    require(environment, "the environment");
    require(manifestPath, "the manifest's path");
    const TacSplitOptions own = options ? *options : TacSplitOptions{};
    const Manifest manifest = readManifest(manifestPath);
    return new TacSplit(
        {litert, environment}, manifestPath, manifest, graphFor(manifest, own.signature),
        {.usesGpu = true, .fp16 = own.fp16 != 0, .threads = std::max(own.threads, 1)});
  });
}

void tacCloseSplit(TacSplit *split) { delete split; }

void *tacSplitInput(const TacSplit *split, size_t index) { return bufferOf(split->inputs, index); }

void *tacSplitOutput(const TacSplit *split, size_t index) {
  return bufferOf(split->outputs, index);
}

int tacRunSplit(TacSplit *split) {
  return guarded(-1, [&] {
    require(split, "the split");
    split->run();
    return 0;
  });
}
