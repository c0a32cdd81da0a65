#include "partitioner/search/limit_encoding.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace tac::search {

LimitEncoding::LimitEncoding(const Problem &problem, llvm::ArrayRef<const Graph *> graphs,
                             bool enforce)
    : problem(problem), devices(problem.devices.size()) {
  if (!enforce)
    return;
  uint64_t opCount = 0;
  uint64_t totalBytes = 0;
  for (const Graph *graph : graphs)
    opCount += graph->ops.size();
  if (llvm::any_of(problem.devices, [](const Device &device) { return device.memoryBytes; })) {
    readersLeft.resize(problem.weightBytes.size());
    bitOf.resize(problem.weightBytes.size(), unused);
    for (const Graph *graph : graphs)
      for (const Op &op : graph->ops)
        for (const int weight : op.weights) {
          if (++readersLeft[weight] == 1)
            totalBytes += problem.weightBytes[weight];
          if (readersLeft[weight] == 2) {
            bitOf[weight] = static_cast<int>(bytesOfBit.size());
            bytesOfBit.push_back(problem.weightBytes[weight]);
          }
        }
  }

  for (auto [device, own] : llvm::zip(problem.devices, devices)) {
    own.minOps = std::min<uint64_t>(device.minOps, opCount + 1);
    own.maxPartitions = device.maxPartitions.value_or(opCount);
    own.memoryBytes = device.memoryBytes.value_or(totalBytes);
    if (own.maxPartitions < opCount)
      own.partitions = static_cast<int>(wordCount++);
    if (own.memoryBytes < totalBytes) {
      own.bytes = static_cast<int>(wordCount);
      wordCount += 1 + llvm::divideCeil(bytesOfBit.size(), 64);
    }
  }
}

void LimitEncoding::advance(const Op &op) {
  if (!readersLeft.empty())
    for (const int weight : op.weights)
      --readersLeft[weight];
}

bool LimitEncoding::addPartition(Word *words, int device) const {
  const DeviceWords &own = devices[device];
  return own.partitions == unused || ++words[own.partitions] <= own.maxPartitions;
}

bool LimitEncoding::addWeights(Word *words, const Op &op, int device) const {
  const DeviceWords &own = devices[device];
  if (own.bytes == unused)
    return true;
  for (const int weight : op.weights) {
    if (const int bit = bitOf[weight]; bit != unused) {
      Word &bits = words[own.bytes + 1 + (bit / 64)];
      if ((bits >> (bit % 64) & 1) != 0)
        continue;
      bits |= Word{1} << (bit % 64);
    }
    words[own.bytes] += problem.weightBytes[weight];
  }
  return words[own.bytes] <= own.memoryBytes;
}

void LimitEncoding::releaseWeights(Word *words, const Op &op) const {
  if (bytesOfBit.empty())
    return;
  for (const int weight : op.weights)
    if (const int bit = bitOf[weight]; bit != unused && readersLeft[weight] == 0)
      for (const DeviceWords &own : devices)
        if (own.bytes != unused)
          words[own.bytes + 1 + (bit / 64)] &= ~(Word{1} << (bit % 64));
}

bool LimitEncoding::hasMemoryOf(const Word *a, const Word *b) const {
  for (const DeviceWords &own : devices) {
    if (own.bytes == unused)
      continue;
    uint64_t bytes = a[own.bytes];
    for (size_t word = 0; 64 * word < bytesOfBit.size(); ++word) {
      const size_t index = own.bytes + 1 + word;
      for (Word lacking = b[index] & ~a[index]; lacking != 0; lacking &= lacking - 1)
        bytes += bytesOfBit[(64 * word) + std::countr_zero(lacking)];
    }
    if (bytes > b[own.bytes])
      return false;
  }
  return true;
}

int64_t LimitEncoding::sparePartitions(const Word *a, const Word *b, int device) const {
  const int word = devices[device].partitions;
  return word == unused ? INT32_MAX : static_cast<int64_t>(b[word] - a[word]);
}

double LimitEncoding::worthUs(const Word *words, const LimitPrices &prices) const {
  double us = 0;
  for (const auto [own, price] : llvm::zip(devices, prices)) {
    if (own.partitions != unused)
      us += price.partitionUs * static_cast<double>(words[own.partitions]);
    if (own.bytes != unused)
      us += price.byteUs * static_cast<double>(words[own.bytes]);
  }
  return us;
}

uint64_t LimitEncoding::classOf(const Word *words) const {
  constexpr uint64_t memoryBands = 8;
  uint64_t result = 0;
  for (const DeviceWords &own : devices) {
    if (own.partitions != unused)
      result = (result * 131) + words[own.partitions];
    if (own.bytes != unused)
      result = (result * 131) + (words[own.bytes] / ((own.memoryBytes / memoryBands) + 1));
  }
  return result;
}

} // namespace tac::search
