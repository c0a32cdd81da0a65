#pragma once

// What the probe needs of a compute API.

#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>

#include <array>
#include <functional>
#include <memory>
#include <vector>

namespace tac::probe {

/// What `Task::sizes` mean for each:
///   Matmul     rows, columns and inner size of a row-major product;
///   Depthwise  height, width and channels of the result of a 3x3 filter without padding;
///   Add        the number of elements.
enum class Kernel : std::uint8_t { Matmul, Depthwise, Add };

struct Task {
  /// The element counts of the two operands and the result.
  std::array<size_t, 3> elementCounts() const;
  double flops() const;

  Kernel kernel;
  std::array<int32_t, 4> sizes;
};

constexpr size_t workGroupSize = 64;
constexpr size_t bufferBytes = size_t{1} << 24;
constexpr size_t resultBuffer = 2;

/// An open device with three buffers of `bufferBytes`. Each call returns when its work is done.
class Session {
public:
  virtual ~Session() = default;

  virtual absl::Status upload(size_t buffer, llvm::ArrayRef<std::byte> data) = 0;
  virtual absl::Status download(size_t buffer, llvm::MutableArrayRef<std::byte> data) = 0;
  /// Runs the task `times` in a row in one submission, from buffers 0 and 1 into the third.
  virtual absl::Status run(const Task &task, int times) = 0;
};

struct Device {
  /// Such as "opencl:0".
  std::string id;
  std::string name;
  bool hasHalf = false;
  std::function<absl::StatusOr<std::unique_ptr<Session>>(bool useHalf)> open;
};

/// NOT_FOUND, with the reason, if the loader or a driver is missing.
absl::StatusOr<std::vector<Device>> openclDevices();
absl::StatusOr<std::vector<Device>> vulkanDevices();

} // namespace tac::probe
