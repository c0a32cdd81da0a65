#pragma once

#include "client/tacctl/gates.h"

#include <llvm/Support/JSON.h>
#include <tac/v1/job.pb.h>

namespace tac::cli {

/// The outcomes of several jobs, a row each, as text or as JSON.
class ResultsTable {
public:
  struct Options {
    /// What a row stands for, such as "model".
    std::string subject;
    /// The models that each name has a row for. If there are several, they get a column.
    std::vector<std::string> variants;
    bool asJson = false;
    /// Print only what went wrong.
    bool quiet = false;
  };

  /// `names` are those of the rows to come. Prints the heading.
  ResultsTable(Options options, llvm::ArrayRef<std::string> names, Gates gates,
               const Console &console);

  /// Prints the row, and any error, warning or failed gate.
  void add(const std::string &name, const absl::StatusOr<v1::JobSummary> &summary,
           const std::string &variant = "");

  /// The most serious outcome: a server's failure, then a job's, then a gate's.
  absl::Status finish();

private:
  std::string labelOf(llvm::StringRef name, llvm::StringRef variant) const;
  void printRow(const std::string &label, const v1::Plan *plan, const absl::Status &status) const;

  Options options;
  size_t width;
  size_t variantWidth = 0;
  Gates gates;
  const Console &console;
  llvm::json::Array rows;
  size_t failedJobs = 0;
  size_t failedGates = 0;
  bool hasServerFailed = false;
};

} // namespace tac::cli
