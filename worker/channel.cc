#include "worker/channel.h"

#include <absl/strings/cord.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/JSON.h>
#include <tac/v1/service.pb.h>

#include <sys/socket.h>

namespace tac::worker {
namespace {

/// A v1::ErrorStatus of this size follows.
struct VerdictHeader {
  uint32_t statusSize;
  uint32_t isSpent;
};

constexpr uint32_t longestMessage = 1 << 16;
constexpr uint32_t largestStatus = 1 << 20;

/// Moves all of `bytes` with `sendmsg` or `recvmsg`. Only the first part comes with `message`'s
/// control data.
template <typename Call>
bool transfer(Call call, int socket, llvm::MutableArrayRef<char> bytes, msghdr message) {
  while (!bytes.empty()) {
    iovec part{bytes.data(), bytes.size()};
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    const ssize_t count = llvm::sys::RetryAfterSignal(-1, call, socket, &message, MSG_NOSIGNAL);
    if (count <= 0)
      return false;
    bytes = bytes.drop_front(count);
    message = {};
  }
  return true;
}

struct Attachment {
  explicit Attachment(const FilePair &files) {
    cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof files);
    memcpy(CMSG_DATA(header), files.data(), sizeof files);
  }

  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(FilePair))> space{};
  msghdr message{.msg_control = space.data(), .msg_controllen = space.size()};
};

} // namespace

bool send(int socket, llvm::ArrayRef<char> head, llvm::StringRef tail, const FilePair *files) {
  std::vector<char> bytes = head;
  llvm::append_range(bytes, tail);
  if (!files)
    return transfer(sendmsg, socket, bytes, {});
  const Attachment attachment(*files);
  return transfer(sendmsg, socket, bytes, attachment.message);
}

bool receive(int socket, llvm::MutableArrayRef<char> bytes, FilePair *files) {
  if (!files)
    return transfer(recvmsg, socket, bytes, {});
  Attachment attachment({-1, -1});
  const bool isWhole = transfer(recvmsg, socket, bytes, attachment.message);
  memcpy(files->data(), CMSG_DATA(CMSG_FIRSTHDR(&attachment.message)), sizeof *files);
  return isWhole;
}

bool sendVerdict(int socket, const Verdict &verdict) {
  v1::ErrorStatus status;
  status.set_code(verdict.status.raw_code());
  const llvm::StringRef message = messageOf(verdict.status).take_front(longestMessage);
  status.set_message(llvm::json::isUTF8(message) ? message.str() : llvm::json::fixUTF8(message));
  verdict.status.ForEachPayload([&](absl::string_view type, const absl::Cord &payload) {
    google::protobuf::Any &detail = *status.add_details();
    detail.set_type_url(std::string(type));
    detail.set_value(std::string(payload));
  });
  const std::string bytes = status.SerializeAsString();
  VerdictHeader header{static_cast<uint32_t>(bytes.size()), verdict.isSpent};
  return send(socket, bytesOf(header), bytes);
}

std::optional<Verdict> receiveVerdict(int socket) {
  VerdictHeader header{};
  if (!receive(socket, bytesOf(header)) || header.statusSize > largestStatus)
    return std::nullopt;
  std::vector<char> bytes(header.statusSize);
  v1::ErrorStatus status;
  if (!receive(socket, bytes) || !status.ParseFromArray(bytes.data(), bytes.size()))
    return std::nullopt;
  Verdict verdict{.status = {static_cast<absl::StatusCode>(status.code()), status.message()},
                  .isSpent = header.isSpent != 0};
  for (const google::protobuf::Any &detail : status.details())
    verdict.status.SetPayload(detail.type_url(), absl::Cord(detail.value()));
  return verdict;
}

} // namespace tac::worker
