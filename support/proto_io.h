#pragma once

#include "support/status.h"

#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>

#include <cstdint>

namespace tac {

/// Errors start with `fileName`, the line and the column. An unknown field is an error.
absl::Status parseTextProto(llvm::StringRef contents, llvm::StringRef fileName,
                            google::protobuf::Message &message,
                            google::protobuf::TextFormat::ParseInfoTree *locations = nullptr);

enum class UnknownFields : std::uint8_t { Refuse, Ignore };

/// Errors start with `fileName`.
absl::Status parseJson(llvm::StringRef contents, llvm::StringRef fileName,
                       google::protobuf::Message &message,
                       UnknownFields unknown = UnknownFields::Refuse);

/// Reads a file as JSON if its name ends in .json, else as a text proto.
absl::Status readProtoFile(const std::string &path, google::protobuf::Message &message);

/// Messages of the types `onOneLine` get one line for all of their fields.
std::string toTextProto(const google::protobuf::Message &message,
                        std::initializer_list<const google::protobuf::Descriptor *> onOneLine);

enum class JsonDefaults : std::uint8_t { Omit, Print };

/// Proto3 JSON with the fields' own names. The same message always gives the same text.
std::string toJson(const google::protobuf::Message &message, JsonDefaults defaults);

/// The same message always gives the same bytes.
std::string toBytes(const google::protobuf::Message &message);

} // namespace tac
