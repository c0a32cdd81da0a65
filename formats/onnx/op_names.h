#pragma once

// A node's domain and type as the name of an op, and back.

#include <llvm/ADT/StringExtras.h>

namespace tac::onnx {

/// ONNX's own domain has two names.
inline llvm::StringRef plainDomain(llvm::StringRef domain) {
  return domain == "ai.onnx" ? "" : domain;
}

/// "onnx.Conv", or "onnx.com.microsoft.Gelu". A node that such a name could not stand for, or could
/// be mistaken for another by, is an "onnx.unknown".
inline std::string opNameFor(llvm::StringRef domain, llvm::StringRef type) {
  const auto isPlain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '-'; };
  if (!llvm::all_of(domain, isPlain) || !llvm::all_of(type, isPlain) || type.contains('.') ||
      (domain.empty() && !llvm::isUpper(type.front())))
    return "onnx.unknown";
  return ("onnx." + domain + (domain.empty() ? "" : ".") + type).str();
}

inline llvm::StringRef typeIn(llvm::StringRef opName) { return opName.rsplit('.').second; }

inline llvm::StringRef domainIn(llvm::StringRef opName) {
  return opName.rsplit('.').first.split('.').second;
}

} // namespace tac::onnx
