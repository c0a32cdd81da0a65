#include "client/tacctl/batch_files.h"
#include "client/tacctl/job_files.h"
#include "client/tacctl/job_options.h"
#include "client/tacctl/results_table.h"
#include "support/text.h"

#include <llvm/Support/ThreadPool.h>

namespace tac::cli {
namespace {

/// A line at the foot of a terminal. Elsewhere it prints nothing.
class ProgressBar {
public:
  ProgressBar(size_t total, llvm::raw_ostream &stream, bool isWanted)
      : total(total), stream(isWanted && stream.is_displayed() ? stream : llvm::nulls()) {}

  void draw(size_t done) {
    constexpr size_t width = 30;
    line = text("[{0,-30}] {1} of {2}", std::string(width * done / std::max<size_t>(1, total), '#'),
                done, total);
    stream << line << '\r';
  }

  void erase() { stream.indent(line.size()) << '\r'; }

private:
  size_t total;
  llvm::raw_ostream &stream;
  std::string line;
};

absl::StatusOr<v1::JobSummary> runOne(const Runner &runner, const JobFlags &flags,
                                      const v1::Job &job) try {
  absl::StatusOr<JobResult> result = runOnFiles(runner, flags, job);
  if (result.ok())
    return std::move(result->summary);
  return result.status();
} catch (const std::exception &error) {
  return absl::ResourceExhaustedError(error.what());
}

} // namespace

absl::Status batch(const JobFlags &flags, const BatchFlags &own, const Console &console) {
  v1::Job job;
  TAC_RETURN_IF_ERROR(setJob(flags, job));
  TAC_ASSIGN_OR_RETURN(const Gates gates, Gates::parse(flags.gates));
  TAC_ASSIGN_OR_RETURN(const std::vector<JobFlags> jobs, jobsFor(flags, own));
  Console isolated = console;
  isolated.local.isolatesEveryModel = true;
  TAC_ASSIGN_OR_RETURN(const Runner runner, Runner::open(flags.server, flags.connection, isolated));
  const auto names = llvm::map_to_vector(jobs, [](const JobFlags &one) { return one.input; });
  ResultsTable table({.subject = "model", .asJson = own.asJson, .quiet = flags.quiet}, names, gates,
                     console);
  ProgressBar progress(jobs.size(), console.err, !flags.quiet);

  // Rows are printed in the order given, each as soon as all before it are done.
  std::mutex mutex;
  std::map<size_t, absl::StatusOr<v1::JobSummary>> waiting;
  size_t printed = 0;
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(own.jobs));
  progress.draw(0);
  for (size_t index = 0; index < jobs.size(); ++index)
    pool.async([&, index] {
      absl::StatusOr<v1::JobSummary> summary = runOne(runner, jobs[index], job);
      const std::scoped_lock lock(mutex);
      waiting.emplace(index, std::move(summary));
      progress.erase();
      while (const auto next = waiting.extract(printed))
        table.add(names[printed++], next.mapped());
      progress.draw(printed + waiting.size());
    });
  pool.wait();
  progress.erase();
  return table.finish();
}

} // namespace tac::cli
