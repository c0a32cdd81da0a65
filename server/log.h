#pragma once

// One JSON object for each line of standard error.

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/JSON.h>

namespace tac {

/// Until this is called, events are dropped. It also takes over the logs of gRPC and Protobuf.
void startLogging();

/// Makes text from a client printable, and cuts it short.
std::string forLog(llvm::StringRef raw);

using LogFields = llvm::ArrayRef<std::pair<llvm::StringRef, llvm::json::Value>>;

/// `level` is "info", "warning" or "error". If nothing reads the log, lines are dropped and calls
/// go on.
void logEvent(llvm::StringRef level, llvm::StringRef event, LogFields fields = {});

} // namespace tac
