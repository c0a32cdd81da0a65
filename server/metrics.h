#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace tac {

/// docs/server.md lists them.
struct Metrics {
  Metrics();

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter> &requests;
  prometheus::Histogram &requestSeconds;
  prometheus::Counter &uploadedBytes;
  prometheus::Counter &sentBytes;
  prometheus::Gauge &calls;

  prometheus::Counter &jobs;
  prometheus::Gauge &runningJobs;
  prometheus::Gauge &queuedJobs;
  prometheus::Counter &workerStarts;

  prometheus::Counter &embeddedHits;
  prometheus::Counter &redisHits;
  prometheus::Counter &inFlightHits;
  prometheus::Counter &damagedEntries;
  prometheus::Counter &redisFailures;
  prometheus::Gauge &cacheBytes;
  prometheus::Counter &pressureEvictions;

  prometheus::Counter &refusedConnections;
  prometheus::Counter &acceptFailures;
};

} // namespace tac
