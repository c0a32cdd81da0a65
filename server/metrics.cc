#include "server/metrics.h"

namespace tac {
namespace {

using prometheus::Registry;

prometheus::Family<prometheus::Counter> &counters(Registry &registry, const char *name,
                                                  const char *help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

prometheus::Counter &counter(Registry &registry, const char *name, const char *help) {
  return counters(registry, name, help).Add({});
}

prometheus::Gauge &gauge(Registry &registry, const char *name, const char *help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
}

prometheus::Counter &hits(Registry &registry, const char *source) {
  return counters(registry, "tac_cache_hits_total", "Results that needed no job")
      .Add({{"source", source}});
}

prometheus::Counter &faults(Registry &registry, const char *cause) {
  return counters(registry, "tac_cache_faults_total", "Damaged entries and failures of Redis")
      .Add({{"cause", cause}});
}

prometheus::Histogram &durations(Registry &registry) {
  return prometheus::BuildHistogram()
      .Name("tac_request_duration_seconds")
      .Help("From the start of a call to its status")
      .Register(registry)
      .Add({}, std::vector{0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0});
}

} // namespace

Metrics::Metrics()
    : requests(counters(*registry, "tac_requests_total", "Finished calls")),
      requestSeconds(durations(*registry)),
      uploadedBytes(counter(*registry, "tac_uploaded_bytes_total", "Bytes of models received")),
      sentBytes(counter(*registry, "tac_sent_bytes_total", "Bytes of results sent")),
      calls(gauge(*registry, "tac_calls", "Calls in progress")),
      jobs(counter(*registry, "tac_jobs_total", "Jobs started")),
      runningJobs(gauge(*registry, "tac_jobs_running", "Jobs in progress")),
      queuedJobs(gauge(*registry, "tac_jobs_queued", "Jobs that wait for a worker")),
      workerStarts(counter(*registry, "tac_worker_starts_total", "Worker processes started")),
      embeddedHits(hits(*registry, "embedded")), redisHits(hits(*registry, "redis")),
      inFlightHits(hits(*registry, "in_flight")), damagedEntries(faults(*registry, "damaged")),
      redisFailures(faults(*registry, "redis")),
      cacheBytes(gauge(*registry, "tac_cache_bytes", "Size of the embedded cache")),
      pressureEvictions(counter(*registry, "tac_cache_pressure_evictions_total",
                                "Results dropped for want of disk space or descriptors")),
      refusedConnections(counter(*registry, "tac_connections_refused_total",
                                 "Connections closed for want of descriptors")),
      acceptFailures(counter(*registry, "tac_accept_failures_total",
                             "Failed attempts to accept a connection")) {}

} // namespace tac
