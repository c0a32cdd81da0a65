#include "client/protocol.h"

#include <absl/random/random.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <openssl/evp.h>

#include <arpa/inet.h>
#include <array>

namespace tac {

bool versionMatches(std::string_view wanted, std::string_view actual) {
  return wanted.empty() || wanted == actual || wanted == actual.substr(0, actual.find('+'));
}

bool isLoopback(std::string_view address) {
  const std::string host(address.substr(0, address.rfind(':')));
  in_addr ip{};
  return host == "localhost" || host == "[::1]" || address.starts_with("unix:") ||
         (inet_pton(AF_INET, host.c_str(), &ip) == 1 && ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET);
}

std::string newRequestId() {
  thread_local absl::InsecureBitGen random;
  return absl::StrCat(absl::Hex(absl::Uniform<uint64_t>(random), absl::kZeroPad16));
}

Digester::Digester() : state(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  // Looked up once: EVP_sha256() would make OpenSSL search its providers for each digest.
  static const EVP_MD *const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  // A digest that ignored its input would make the cache give one model's result for another.
  if (!state || !sha256 || EVP_DigestInit_ex(state.get(), sha256, nullptr) != 1)
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
}

Digester &Digester::add(std::string_view bytes) {
  EVP_DigestUpdate(state.get(), bytes.data(), bytes.size());
  size += bytes.size();
  return *this;
}

v1::Digest Digester::finish() {
  std::array<char, 32> hash{};
  EVP_DigestFinal_ex(state.get(), reinterpret_cast<unsigned char *>(hash.data()), nullptr);
  v1::Digest digest;
  digest.set_hash(absl::BytesToHexString({hash.data(), hash.size()}));
  digest.set_size_bytes(size);
  return digest;
}

} // namespace tac
