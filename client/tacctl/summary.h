#pragma once

#include "client/tacctl/console.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>
#include <tac/v1/job.pb.h>

namespace tac::cli {

/// The gain over the best stock setting, a short table of each graph's partitions, the total beside
/// the other strategies, and the assumptions.
void printPlan(const v1::Plan &plan, llvm::raw_ostream &out);

void printAdvice(const v1::DelegateAdvice &advice, llvm::raw_ostream &out);

/// The options with which ONNX Runtime follows the plan.
void printSession(const v1::SessionOptions &session, llvm::raw_ostream &out);

/// `subject` names the job among others, and may be empty.
void printWarnings(const v1::JobSummary &summary, llvm::StringRef subject, const Console &console);

void printProfiles(llvm::ArrayRef<v1::Profile> profiles, llvm::raw_ostream &out);

/// "7.1 to 11.0 ms", with about three digits.
std::string describeRange(double lowUs, double highUs);

} // namespace tac::cli
