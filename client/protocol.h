#pragma once

// What the client and the server must agree on, beyond the messages.

#include <tac/v1/service.pb.h>

#include <memory>
#include <string_view>

struct evp_md_ctx_st;

namespace tac {

/// Keys of gRPC metadata. The server puts both in the trailers of each answer.
constexpr const char *requestIdKey = "x-request-id";
constexpr const char *versionKey = "tac-version";

/// Whether a server of version `actual` is acceptable. An empty `wanted` accepts any.
bool versionMatches(std::string_view wanted, std::string_view actual);

/// Whether HOST:PORT can be reached from this machine alone.
bool isLoopback(std::string_view address);

std::string newRequestId();

/// Computes the SHA-256 of bytes that arrive in chunks.
class Digester {
public:
  Digester();
  Digester &add(std::string_view bytes);
  /// Call it once.
  v1::Digest finish();

private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st *)> state;
  uint64_t size = 0;
};

} // namespace tac
