#include "formats/onnx/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/LEB128.h>

#include <bit>

namespace tac::onnx {
namespace {

using google::protobuf::io::CodedInputStream;
using llvm::StringRef;
using Wire = google::protobuf::internal::WireFormatLite;

bool readValue(CodedInputStream &stream, uint32_t tag, WireField &field) {
  uint32_t word = 0;
  switch (Wire::GetTagWireType(tag)) {
  case Wire::WIRETYPE_VARINT:
    return stream.ReadVarint64(&field.integer);
  case Wire::WIRETYPE_FIXED32:
    if (!stream.ReadLittleEndian32(&word))
      return false;
    field.integer = word;
    return true;
  case Wire::WIRETYPE_LENGTH_DELIMITED:
    field.isDelimited = true;
    return stream.ReadVarint64(&field.integer) && field.integer <= largestMessage &&
           stream.Skip(static_cast<int>(field.integer));
  default:
    return Wire::SkipField(&stream, tag);
  }
}

uint64_t tagOf(uint32_t number, Wire::WireType type) {
  return Wire::MakeTag(static_cast<int>(number), type);
}

} // namespace

StringRef forEachField(StringRef message, llvm::function_ref<void(const WireField &)> visit) {
  if (message.size() > largestMessage)
    return message;
  CodedInputStream stream(message.bytes_begin(), static_cast<int>(message.size()));
  for (size_t start = 0; start < message.size(); start = stream.CurrentPosition()) {
    const uint32_t tag = stream.ReadTag();
    WireField field{.number = static_cast<uint32_t>(Wire::GetTagFieldNumber(tag))};
    if (field.number == 0 || !readValue(stream, tag, field))
      return message.drop_front(start);
    field.whole = message.slice(start, stream.CurrentPosition());
    field.data = field.whole.take_back(field.isDelimited ? field.integer : 0);
    visit(field);
  }
  return {};
}

std::optional<StringRef> findBytes(StringRef message, uint32_t number) {
  std::optional<StringRef> found;
  forEachField(message, [&](const WireField &field) {
    if (field.is(number))
      found = field.data;
  });
  return found;
}

std::optional<int64_t> integerIn(StringRef message, uint32_t number) {
  std::optional<int64_t> found;
  forEachField(message, [&](const WireField &field) {
    if (field.number == number && !field.isDelimited)
      found = static_cast<int64_t>(field.integer);
  });
  return found;
}

llvm::SmallVector<StringRef, 4> allBytesIn(StringRef message, uint32_t number) {
  llvm::SmallVector<StringRef, 4> all;
  forEachField(message, [&](const WireField &field) {
    if (field.is(number))
      all.push_back(field.data);
  });
  return all;
}

llvm::SmallVector<int64_t> allIntegersIn(StringRef message, uint32_t number) {
  llvm::SmallVector<int64_t> all;
  forEachField(message, [&](const WireField &field) {
    if (field.number != number)
      return;
    if (!field.isDelimited) {
      all.push_back(static_cast<int64_t>(field.integer));
      return;
    }
    CodedInputStream packed(field.data.bytes_begin(), static_cast<int>(field.data.size()));
    for (uint64_t value = 0; packed.ReadVarint64(&value);)
      all.push_back(static_cast<int64_t>(value));
  });
  return all;
}

llvm::SmallVector<float> allFloatsIn(StringRef message, uint32_t number) {
  llvm::SmallVector<float> all;
  forEachField(message, [&](const WireField &field) {
    if (field.number != number)
      return;
    if (!field.isDelimited)
      all.push_back(std::bit_cast<float>(static_cast<uint32_t>(field.integer)));
    for (StringRef rest = field.data; rest.size() >= sizeof(float);
         rest = rest.substr(sizeof(float)))
      all.push_back(std::bit_cast<float>(llvm::support::endian::read32le(rest.data())));
  });
  return all;
}

void Message::append(uint32_t number, StringRef bytes) {
  total += bytes.size();
  if (!pieces.empty() && pieces.back().number == number &&
      pieces.back().bytes.end() == bytes.begin())
    pieces.back().bytes = {pieces.back().bytes.data(), pieces.back().bytes.size() + bytes.size()};
  else
    pieces.push_back({number, bytes});
}

void Message::appendVarints(uint32_t number, llvm::ArrayRef<uint64_t> values) {
  llvm::SmallString<32> bytes;
  llvm::raw_svector_ostream stream(bytes);
  for (const uint64_t value : values)
    llvm::encodeULEB128(value, stream);
  append(number, bytes.str().copy(*arena));
}

void Message::addInteger(uint32_t number, uint64_t value) {
  appendVarints(number, {tagOf(number, Wire::WIRETYPE_VARINT), value});
}

void Message::addPackedIntegers(uint32_t number, llvm::ArrayRef<int64_t> values) {
  Message packed(*arena);
  packed.appendVarints(number, llvm::to_vector_of<uint64_t>(values));
  addMessage(number, std::move(packed));
}

void Message::addFloat(uint32_t number, float value) {
  std::array<char, sizeof(float)> bytes{};
  llvm::support::endian::write32le(bytes.data(), std::bit_cast<uint32_t>(value));
  appendVarints(number, tagOf(number, Wire::WIRETYPE_FIXED32));
  append(number, StringRef(bytes.data(), bytes.size()).copy(*arena));
}

void Message::addBytes(uint32_t number, StringRef bytes) {
  appendVarints(number, {tagOf(number, Wire::WIRETYPE_LENGTH_DELIMITED), bytes.size()});
  append(number, bytes);
}

void Message::addMessage(uint32_t number, Message message) {
  appendVarints(number, {tagOf(number, Wire::WIRETYPE_LENGTH_DELIMITED), message.size()});
  message.sort();
  for (const Piece &piece : message.pieces)
    append(number, piece.bytes);
}

void Message::add(const WireField &field) { append(field.number, field.whole); }

void Message::sort() { std::ranges::stable_sort(pieces, {}, &Piece::number); }

void Message::write(llvm::raw_ostream &stream) {
  sort();
  for (const Piece &piece : pieces)
    stream << piece.bytes;
}

} // namespace tac::onnx
