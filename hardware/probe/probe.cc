#include "hardware/probe/probe.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/STLExtras.h>

#include <chrono>
#include <cstring>
#include <random>

namespace tac::probe {
namespace {

using enum Kernel;

/// Typical layers of mobile networks: matrix products, depthwise filters and additions.
constexpr auto tasks = std::to_array<Task>({
    {Matmul, {1, 64, 64}},
    {Matmul, {1, 256, 512}},
    {Matmul, {1, 1000, 1024}},
    {Matmul, {49, 32, 32}},
    {Matmul, {3136, 32, 16}},
    {Matmul, {784, 128, 64}},
    {Matmul, {196, 256, 256}},
    {Matmul, {49, 1024, 512}},
    {Depthwise, {7, 7, 32}},
    {Depthwise, {14, 14, 256}},
    {Depthwise, {56, 56, 64}},
    {Depthwise, {112, 112, 32}},
    {Add, {1 << 10}},
    {Add, {1 << 15}},
    {Add, {1 << 18}},
    {Add, {1 << 21}},
});
constexpr auto transferSizes =
    std::to_array<size_t>({1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 22, bufferBytes});

std::string describe(const Task &task) {
  const auto &size = task.sizes;
  if (task.kernel == Add)
    return text("add {0}", size[0]);
  return text("{0} {1}x{2}x{3}", task.kernel == Matmul ? "matrix product" : "depthwise", size[0],
              size[1], size[2]);
}

/// Element `i` of the result. The operands are -1, 0 and 1, so that half precision is exact too.
int expected(const Task &task, llvm::ArrayRef<int8_t> a, llvm::ArrayRef<int8_t> b, int i) {
  const auto &size = task.sizes;
  int sum = task.kernel == Add ? a[i] + b[i] : 0;
  for (int k = 0; task.kernel == Matmul && k < size[2]; ++k)
    sum += a[(i / size[1] * size[2]) + k] * b[(k * size[1]) + (i % size[1])];
  for (int tap = 0; task.kernel == Depthwise && tap < 9; ++tap) {
    const int channel = i % size[2];
    const int x = (i / size[2] % size[1]) + (tap % 3);
    const int y = (i / size[2] / size[1]) + (tap / 3);
    sum += a[(((y * (size[1] + 2)) + x) * size[2]) + channel] * b[(tap * size[2]) + channel];
  }
  return sum;
}

template <typename Action>
absl::StatusOr<double> medianUs(Action action) {
  std::array<double, 7> times{};
  for (double &us : times) {
    const auto start = std::chrono::steady_clock::now();
    TAC_RETURN_IF_ERROR(action());
    us =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

class Prober {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run has the same data.
  Prober(Session &session, bool useHalf) : session(session), elementBytes(useHalf ? 2 : 4) {
    for (int value = -largestSum; value <= largestSum; ++value) {
      llvm::APFloat real(useHalf ? llvm::APFloat::IEEEhalf() : llvm::APFloat::IEEEsingle(),
                         std::abs(value));
      encodings.push_back((value < 0 ? -real : real).bitcastToAPInt().getZExtValue());
    }
  }

  absl::StatusOr<double> launchUs() {
    return medianUs([&] { return session.run({Add, {1}}, 1); });
  }

  /// Repeats the task within one submission until the launch time is negligible.
  absl::StatusOr<double> kernelUs(const Task &task, double launchUs) {
    TAC_RETURN_IF_ERROR(checkResult(task));
    TAC_ASSIGN_OR_RETURN(const double onceUs, medianUs([&] { return session.run(task, 1); }));
    const int times = static_cast<int>(std::clamp(50 * launchUs / onceUs, 1.0, 50.0));
    double batchUs = onceUs;
    if (times > 1) {
      TAC_ASSIGN_OR_RETURN(batchUs, medianUs([&] { return session.run(task, times); }));
    }
    return std::max(batchUs - launchUs, batchUs / 2) / times;
  }

  absl::StatusOr<Report::Transfer> transfer(size_t bytes) {
    std::vector<std::byte> sent(bytes);
    std::ranges::generate(sent, [&] { return static_cast<std::byte>(random()); });
    std::vector<std::byte> received(bytes);
    TAC_ASSIGN_OR_RETURN(const double uploadUs, medianUs([&] { return session.upload(0, sent); }));
    TAC_ASSIGN_OR_RETURN(const double downloadUs,
                         medianUs([&] { return session.download(0, received); }));
    if (sent != received)
      return absl::FailedPreconditionError("the device returned other bytes than it was sent");
    return Report::Transfer{bytes, uploadUs, downloadUs};
  }

private:
  static constexpr int largestSum = 1024;

  absl::Status checkResult(const Task &task) {
    const std::array<size_t, 3> counts = task.elementCounts();
    std::array<std::vector<int8_t>, 2> operands;
    for (auto [buffer, values] : llvm::enumerate(operands)) {
      std::vector<std::byte> bytes(counts[buffer] * elementBytes);
      for (size_t i = 0; i < counts[buffer]; ++i) {
        values.push_back(static_cast<int8_t>(static_cast<int>(random() % 3) - 1));
        std::memcpy(&bytes[i * elementBytes], &encodings[values[i] + largestSum], elementBytes);
      }
      TAC_RETURN_IF_ERROR(session.upload(buffer, bytes));
    }
    TAC_RETURN_IF_ERROR(session.run(task, 1));
    std::vector<std::byte> result(counts[resultBuffer] * elementBytes);
    TAC_RETURN_IF_ERROR(session.download(resultBuffer, result));

    const uint32_t negativeZero = 1U << ((8 * elementBytes) - 1);
    for (size_t i = 0; i < counts[resultBuffer]; ++i) {
      uint32_t bits = 0;
      std::memcpy(&bits, &result[i * elementBytes], elementBytes);
      const int want = expected(task, operands[0], operands[1], static_cast<int>(i));
      if ((bits == negativeZero ? 0 : bits) != encodings[want + largestSum])
        return absl::FailedPreconditionError(
            text("{0} disagrees with the CPU: element {1} should be {2}", describe(task), i, want));
    }
    return absl::OkStatus();
  }

  Session &session;
  size_t elementBytes;
  /// The device's encoding of each integer, starting at -largestSum.
  std::vector<uint32_t> encodings;
  std::minstd_rand random;
};

} // namespace

std::array<size_t, 3> Task::elementCounts() const {
  const size_t a = sizes[0];
  const size_t b = sizes[1];
  const size_t c = sizes[2];
  if (kernel == Matmul)
    return {a * c, c * b, a * b};
  return kernel == Depthwise ? std::array{(a + 2) * (b + 2) * c, 9 * c, a * b * c}
                             : std::array{a, a, a};
}

double Task::flops() const {
  const auto results = static_cast<double>(elementCounts()[resultBuffer]);
  return kernel == Add ? results : 2 * results * (kernel == Matmul ? sizes[2] : 9);
}

absl::StatusOr<Report> measure(const Device &device,
                               llvm::function_ref<void(const std::string &)> progress) {
  TAC_ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, device.open(device.hasHalf));
  Prober prober(*session, device.hasHalf);
  Report report{.deviceName = device.name, .usedHalf = device.hasHalf};
  size_t done = 0;
  const auto tell = [&](const std::string &line) {
    progress(text("[{0}/{1}] {2}", ++done, 1 + tasks.size() + transferSizes.size(), line));
  };

  TAC_ASSIGN_OR_RETURN(report.launchUs, prober.launchUs());
  tell(text("launch: {0:F1} us", report.launchUs));
  for (const Task &task : tasks) {
    TAC_ASSIGN_OR_RETURN(const double us, prober.kernelUs(task, report.launchUs));
    report.kernels.emplace_back(task, us);
    tell(text("{0}, {1}: {2:F1} us, result checked", describe(task),
              device.hasHalf ? "fp16" : "fp32", us));
  }
  for (const size_t bytes : transferSizes) {
    TAC_ASSIGN_OR_RETURN(const Report::Transfer transfer, prober.transfer(bytes));
    report.transfers.push_back(transfer);
    tell(text("{0} bytes: upload {1:F1} us, download {2:F1} us", bytes, transfer.uploadUs,
              transfer.downloadUs));
  }
  return report;
}

} // namespace tac::probe
