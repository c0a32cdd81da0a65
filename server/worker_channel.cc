#include "server/worker_channel.h"

#include <llvm/Support/Errno.h>

#include <sys/socket.h>

namespace tac::worker {
namespace {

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

} // namespace tac::worker
