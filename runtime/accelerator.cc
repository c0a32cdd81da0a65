#include "runtime/accelerator.h"

#include "runtime/symbol.h"

#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

namespace tac::runtime {
namespace {

constexpr const char *tableSymbol = "LiteRtAcceleratorImpl";
constexpr int cpuHardware = 1;
constexpr int gpuHardware = 2;

/// In the order in which LiteRT tries them. The first is also the stand-in's name.
constexpr std::array gpuLibraries = {
    "libLiteRtGpuAccelerator.so", "libLiteRtClGlAccelerator.so", "libLiteRtOpenClAccelerator.so",
    "libLiteRtWebGpuAccelerator.so", "libLiteRtVulkanAccelerator.so"};

/// In LiteRT 2.4 and 2.3.
constexpr std::array xnnpackSymbols = {"LiteRtStaticLinkedAcceleratorXnnpackDef",
                                       "LiteRtStaticLinkedAcceleratorCpuDef"};

struct Shared {
  std::mutex mutex;
  Settings settings;
};

Shared &shared() {
  static Shared instance;
  return instance;
}

Settings currentSettings() {
  const std::scoped_lock lock(shared().mutex);
  return shared().settings;
}

/// The GPU comes before XNNPACK, so XNNPACK knows by this whether the model had it.
thread_local bool hadGpu = false;

thread_local int withoutPlans = 0;

/// The real delegate keeps its place and its owner, and only its `Prepare` is exchanged. LiteRT
/// passes no data to these functions, so each kind of accelerator has its own.
template <int Hardware>
struct Redirection {
  static int createDelegate(abi::RuntimeTable *runtime, void *environment, void *accelerator,
                            void *options, void **wrapper) {
    const bool followsGpu = std::exchange(hadGpu, false);
    const int status = realCreate.load()(runtime, environment, accelerator, options, wrapper);
    if (status != 0 || !*wrapper || withoutPlans > 0 || currentSettings().isOff)
      return status;
    abi::Delegate *delegate = nullptr;
    if (runtime->header.major != 1 || runtime->header.size < sizeof(abi::RuntimeTable) ||
        runtime->unwrapDelegate(*wrapper, &delegate) != 0 || !delegate->prepare) {
      log("this version of LiteRT is not known, so its accelerator chooses its own ops");
      return currentSettings().isStrict ? abi::error : abi::ok;
    }
    realPrepare = std::exchange(
        delegate->prepare, followsGpu && Hardware == cpuHardware ? prepare<false> : prepare<true>);
    delegate->flags &= ~abi::hintsFullDelegation;
    hadGpu = Hardware == gpuHardware;
    return abi::ok;
  }

  template <bool IsFirst>
  static int prepare(abi::Context *context, abi::Delegate *delegate) {
    Backend backend{.device = Hardware == gpuHardware ? gpuDevice : xnnpackDevice,
                    .prepare = [=] { return realPrepare.load()(context, delegate); }};
    if (IsFirst)
      backend.served.push_back(backend.device);
    if (IsFirst && Redirection<cpuHardware>::realCreate)
      backend.served.emplace_back(xnnpackDevice);
    const int status = followPlan(context, backend, currentSettings());
    hadGpu &= status == abi::ok;
    return status;
  }

  static inline std::atomic<abi::CreateDelegate> realCreate;
  static inline std::atomic<abi::Prepare> realPrepare;
};

bool isKnown(const abi::AcceleratorTable *table) {
  return table && table->header.major == 1 && table->header.size == sizeof(abi::AcceleratorTable);
}

/// Null if the library cannot be opened, or is a stand-in. It stays loaded.
const abi::AcceleratorTable *gpuTableIn(const std::string &path, int flags) {
  void *library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
  if (!library || dlsym(library, "tacIsStandIn"))
    return nullptr;
  return static_cast<const abi::AcceleratorTable *>(dlsym(library, tableSymbol));
}

/// The tables in this process that may be the one behind an accelerator.
std::vector<const abi::AcceleratorTable *> tablesFor(void *litert, int hardware) {
  std::vector<const abi::AcceleratorTable *> tables;
  if (hardware == gpuHardware)
    for (const char *name : gpuLibraries)
      tables.push_back(gpuTableIn(name, RTLD_NOLOAD));
  else
    for (const char *name : xnnpackSymbols)
      if (const void *pointer = dlsym(litert, name))
        tables.push_back(*static_cast<const abi::AcceleratorTable *const *>(pointer));
  return tables;
}

std::vector<void *> acceleratorsFor(void *litert, void *environment, int wanted) {
  size_t count = 0;
  call(litert, "LiteRtGetNumAccelerators", environment, &count);
  std::vector<void *> accelerators;
  for (size_t index = 0; index < count; ++index) {
    void *accelerator = nullptr;
    int hardware = 0;
    call(litert, "LiteRtGetAccelerator", environment, index, &accelerator);
    call(litert, "LiteRtGetAcceleratorHardwareSupport", accelerator, &hardware);
    if (hardware == wanted)
      accelerators.push_back(accelerator);
  }
  return accelerators;
}

/// False if the environment has such an accelerator, but none with a known table.
template <int Hardware>
bool redirect(void *litert, void *environment) {
  const std::vector<void *> accelerators = acceleratorsFor(litert, environment, Hardware);
  for (void *accelerator : accelerators)
    for (const abi::AcceleratorTable *table : tablesFor(litert, Hardware)) {
      const char *name = "";
      const char *tableName = "";
      call(litert, "LiteRtGetAcceleratorName", accelerator, &name);
      if (!isKnown(table) || table->getName(accelerator, &tableName) != 0 ||
          std::strcmp(name, tableName) != 0)
        continue;
      Redirection<Hardware>::realCreate = table->createDelegate;
      call(litert, "LiteRtSetDelegateFunction", accelerator,
           &Redirection<Hardware>::createDelegate);
      return true;
    }
  return accelerators.empty();
}

} // namespace

void setAcceleratorSettings(Settings settings) {
  const std::scoped_lock lock(shared().mutex);
  shared().settings = std::move(settings);
}

WithoutPlans::WithoutPlans() { ++withoutPlans; }
WithoutPlans::~WithoutPlans() { --withoutPlans; }

void redirectAccelerators(void *litert, void *environment) {
  const bool hasGpu = redirect<gpuHardware>(litert, environment);
  if (!redirect<cpuHardware>(litert, environment) || !hasGpu)
    throw Error(std::string(hasGpu ? "XNNPACK" : "the GPU accelerator") +
                " of this LiteRT is of an unknown version, so it chooses its own ops");
}

abi::AcceleratorTable standInTable(const std::string &folder) {
  for (const char *name : std::span(gpuLibraries).subspan(1))
    for (const std::string &path : {folder + name, std::string(name)}) {
      const abi::AcceleratorTable *real = gpuTableIn(path, 0);
      if (!real)
        continue;
      if (!isKnown(real))
        throw Error(name + std::string(" is of an unknown version, so it chooses its own ops"));
      abi::AcceleratorTable table = *real;
      Redirection<gpuHardware>::realCreate =
          std::exchange(table.createDelegate, Redirection<gpuHardware>::createDelegate);
      return table;
    }
  throw Error("no GPU accelerator of LiteRT lies beside the stand-in or on the library path");
}

bool hasGpuAccelerator(void *litert, void *environment) {
  return !acceleratorsFor(litert, environment, gpuHardware).empty();
}

} // namespace tac::runtime
