#include "hardware/probe/backend.h"

#define VK_NO_PROTOTYPES
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <vulkan/vulkan_raii.hpp>

using namespace std::string_view_literals;

namespace tac::probe {
namespace {

/// Full precision, then half.
constexpr auto shaders = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <hardware/probe/spirv.inc>
});

/// Turns the exceptions of Vulkan's C++ bindings into statuses.
template <typename Action>
auto guarded(Action action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::exception &error) {
    return absl::FailedPreconditionError(text("Vulkan: {0}", error.what()));
  }
}

struct Library {
  static constexpr vk::ApplicationInfo application{"tacctl", 0, nullptr, 0, VK_API_VERSION_1_2};

  vk::raii::Context context;
  vk::raii::Instance instance{nullptr};
};

uint32_t computeFamilyOf(const vk::raii::PhysicalDevice &device) {
  for (const auto [index, family] : llvm::enumerate(device.getQueueFamilyProperties()))
    if (family.queueFlags & vk::QueueFlagBits::eCompute)
      return index;
  throw std::runtime_error("the device has no compute queue");
}

bool hasHalf(const vk::raii::PhysicalDevice &device) {
  if (device.getProperties().apiVersion < VK_API_VERSION_1_2)
    return false;
  const auto features =
      device.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                          vk::PhysicalDeviceVulkan12Features>();
  return features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess &&
         features.get<vk::PhysicalDeviceVulkan12Features>().shaderFloat16;
}

vk::raii::Device openDevice(const vk::raii::PhysicalDevice &physical, bool useHalf) {
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, computeFamilyOf(physical), 1, &priority);
  auto arithmetic = vk::PhysicalDeviceVulkan12Features().setShaderFloat16(VK_TRUE);
  const auto storage =
      vk::PhysicalDeviceVulkan11Features().setStorageBuffer16BitAccess(VK_TRUE).setPNext(
          &arithmetic);
  return {physical, vk::DeviceCreateInfo({}, queue).setPNext(useHalf ? &storage : nullptr)};
}

struct Buffer {
  Buffer(const vk::raii::PhysicalDevice &physical, const vk::raii::Device &device,
         std::initializer_list<vk::MemoryPropertyFlags> preferences) {
    using enum vk::BufferUsageFlagBits;
    buffer = {device, {{}, bufferBytes, eStorageBuffer | eTransferSrc | eTransferDst}};
    const vk::MemoryRequirements needs = buffer.getMemoryRequirements();
    const vk::PhysicalDeviceMemoryProperties offered = physical.getMemoryProperties();
    for (const vk::MemoryPropertyFlags wanted : preferences)
      for (uint32_t type = 0; type < offered.memoryTypeCount; ++type)
        if ((needs.memoryTypeBits >> type & 1) != 0 &&
            (offered.memoryTypes[type].propertyFlags & wanted) == wanted) {
          memory = {device, {needs.size, type}};
          buffer.bindMemory(*memory, 0);
          return;
        }
    throw std::runtime_error("the device has no memory for a buffer");
  }

  vk::raii::DeviceMemory memory{nullptr};
  vk::raii::Buffer buffer{nullptr};
};

class VulkanSession final : public Session {
public:
  VulkanSession(std::shared_ptr<Library> owner, const vk::raii::PhysicalDevice &physical,
                bool useHalf)
      : library(std::move(owner)), device(openDevice(physical, useHalf)),
        queue(device, computeFamilyOf(physical), 0),
        commandPool(device, {vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
                             computeFamilyOf(physical)}),
        commands(device, {*commandPool, vk::CommandBufferLevel::ePrimary, 1}),
        staging(physical, device, {onHost | vk::MemoryPropertyFlagBits::eHostCached, onHost}),
        mapped(staging.memory.mapMemory(0, bufferBytes)) {
    while (buffers.size() <= resultBuffer)
      buffers.push_back(Buffer(physical, device, {vk::MemoryPropertyFlagBits::eDeviceLocal}));
    bindBuffers();
    buildPipelines(shaders[useHalf ? 1 : 0].second);
  }

  absl::Status upload(size_t buffer, llvm::ArrayRef<std::byte> data) override {
    std::memcpy(mapped, data.data(), data.size());
    return copy(staging, buffers[buffer], data.size());
  }

  absl::Status download(size_t buffer, llvm::MutableArrayRef<std::byte> data) override {
    TAC_RETURN_IF_ERROR(copy(buffers[buffer], staging, data.size()));
    std::memcpy(data.data(), mapped, data.size());
    return absl::OkStatus();
  }

  absl::Status run(const Task &task, int times) override {
    return submit([&](const vk::raii::CommandBuffer &list) {
      list.bindPipeline(vk::PipelineBindPoint::eCompute,
                        *pipelines[static_cast<size_t>(task.kernel)]);
      list.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout, 0, *sets.front(), {});
      list.pushConstants<int32_t>(*layout, vk::ShaderStageFlagBits::eCompute, 0, task.sizes);
      for (int turn = 0; turn < times; ++turn) {
        list.dispatch(llvm::divideCeil(task.elementCounts()[resultBuffer], workGroupSize), 1, 1);
        fence(list);
      }
    });
  }

private:
  static constexpr vk::MemoryPropertyFlags onHost =
      vk::MemoryPropertyFlagBits::eHostVisible | vk::MemoryPropertyFlagBits::eHostCoherent;

  void bindBuffers() {
    constexpr auto storage = vk::DescriptorType::eStorageBuffer;
    std::vector<vk::DescriptorSetLayoutBinding> bindings;
    bindings.reserve(buffers.size());
    for (uint32_t index = 0; index < buffers.size(); ++index)
      bindings.emplace_back(index, storage, 1, vk::ShaderStageFlagBits::eCompute);
    setLayout = {device, vk::DescriptorSetLayoutCreateInfo({}, bindings)};
    const vk::DescriptorPoolSize size(storage, buffers.size());
    setPool = {device, {vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet, 1, size}};
    sets = device.allocateDescriptorSets({*setPool, *setLayout});
    for (uint32_t index = 0; index < buffers.size(); ++index) {
      const vk::DescriptorBufferInfo whole(*buffers[index].buffer, 0, bufferBytes);
      device.updateDescriptorSets(
          vk::WriteDescriptorSet(*sets.front(), index, 0, storage, {}, whole), {});
    }
  }

  void buildPipelines(std::string_view spirv) {
    const vk::PushConstantRange sizes(vk::ShaderStageFlagBits::eCompute, 0, sizeof(Task::sizes));
    layout = {device, vk::PipelineLayoutCreateInfo({}, *setLayout, sizes)};
    std::vector<uint32_t> words(spirv.size() / sizeof(uint32_t));
    std::memcpy(words.data(), spirv.data(), spirv.size());
    const vk::raii::ShaderModule shader(device, vk::ShaderModuleCreateInfo({}, words));
    for (const Kernel kernel : {Kernel::Matmul, Kernel::Depthwise, Kernel::Add}) {
      const auto number = static_cast<int32_t>(kernel);
      const vk::SpecializationMapEntry entry(0, 0, sizeof number);
      const vk::SpecializationInfo choice(1, &entry, sizeof number, &number);
      const vk::PipelineShaderStageCreateInfo stage({}, vk::ShaderStageFlagBits::eCompute, *shader,
                                                    "main", &choice);
      pipelines.emplace_back(device, nullptr, vk::ComputePipelineCreateInfo({}, stage, *layout));
    }
  }

  /// Makes all writes so far visible to later commands and to the host.
  static void fence(const vk::raii::CommandBuffer &list) {
    using enum vk::AccessFlagBits;
    constexpr auto all = vk::PipelineStageFlagBits::eAllCommands;
    list.pipelineBarrier(all, all | vk::PipelineStageFlagBits::eHost, {},
                         vk::MemoryBarrier(eMemoryWrite, eMemoryRead | eMemoryWrite | eHostRead),
                         {}, {});
  }

  absl::Status copy(const Buffer &from, const Buffer &to, size_t bytes) {
    return submit([&](const vk::raii::CommandBuffer &list) {
      list.copyBuffer(*from.buffer, *to.buffer, vk::BufferCopy(0, 0, bytes));
      fence(list);
    });
  }

  absl::Status submit(llvm::function_ref<void(const vk::raii::CommandBuffer &)> record) {
    return guarded([&] {
      const vk::raii::CommandBuffer &list = commands.front();
      list.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
      record(list);
      list.end();
      queue.submit(vk::SubmitInfo({}, {}, *list));
      queue.waitIdle();
      return absl::OkStatus();
    });
  }

  std::shared_ptr<Library> library;
  vk::raii::Device device;
  vk::raii::Queue queue;
  vk::raii::CommandPool commandPool;
  vk::raii::CommandBuffers commands;
  Buffer staging;
  void *mapped;
  std::vector<Buffer> buffers;
  vk::raii::DescriptorSetLayout setLayout{nullptr};
  vk::raii::DescriptorPool setPool{nullptr};
  std::vector<vk::raii::DescriptorSet> sets;
  vk::raii::PipelineLayout layout{nullptr};
  std::vector<vk::raii::Pipeline> pipelines;
};

} // namespace

absl::StatusOr<std::vector<Device>> vulkanDevices() {
  std::shared_ptr<Library> library;
  std::vector<Device> devices;
  try {
    library = std::make_shared<Library>();
    library->instance = {library->context, vk::InstanceCreateInfo({}, &Library::application)};
    for (const vk::raii::PhysicalDevice &physical : library->instance.enumeratePhysicalDevices())
      devices.push_back({text("vulkan:{0}", devices.size()),
                         physical.getProperties().deviceName.data(), hasHalf(physical),
                         [library, physical](bool useHalf) {
                           return guarded([&]() -> absl::StatusOr<std::unique_ptr<Session>> {
                             return std::make_unique<VulkanSession>(library, physical, useHalf);
                           });
                         }});
  } catch (const std::exception &error) {
    return absl::NotFoundError(library ? text("no working driver is installed ({0})", error.what())
                                       : "the loader, libvulkan.so.1, is not installed");
  }
  if (devices.empty())
    return absl::NotFoundError("no driver with a device is installed");
  return devices;
}

} // namespace tac::probe
