#include "support/proto_io.h"

#include "support/files.h"
#include "support/text.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>
#include <llvm/Support/ErrorHandling.h>

namespace tac {
namespace {

namespace pb = google::protobuf;

struct FirstError : pb::io::ErrorCollector {
  void AddError(int line, int column, const std::string &message) override {
    status.Update(at(inFile(fileName, line + 1, column + 1), invalid("{0}", printable(message))));
  }
  llvm::StringRef fileName;
  absl::Status status;
};

struct OneLinePrinter : pb::TextFormat::MessagePrinter {
  void Print(const pb::Message &message, bool /*singleLine*/,
             pb::TextFormat::BaseTextGenerator *generator) const override {
    generator->PrintString(message.ShortDebugString() + "\n");
  }
};

} // namespace

absl::Status parseTextProto(llvm::StringRef contents, llvm::StringRef fileName,
                            pb::Message &message, pb::TextFormat::ParseInfoTree *locations) {
  FirstError error;
  error.fileName = fileName;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.WriteLocationsTo(locations);
  // The parser ends a comment only at a line feed.
  if (!parser.ParseFromString(withPlainLines(contents), &message))
    return error.status.ok() ? at(inFile(fileName), invalid("not a text proto")) : error.status;
  return absl::OkStatus();
}

absl::Status parseJson(llvm::StringRef contents, llvm::StringRef fileName, pb::Message &message,
                       UnknownFields unknown) {
  pb::util::JsonParseOptions options;
  options.ignore_unknown_fields = unknown == UnknownFields::Ignore;
  const auto status =
      pb::util::JsonStringToMessage(withoutByteOrderMark(contents).str(), &message, options);
  if (status.ok())
    return absl::OkStatus();
  std::string reason = status.message().ToString();
  std::ranges::replace(reason, '\n', ' ');
  return at(inFile(fileName),
            invalid("not valid JSON for a {0}: {1}", message.GetDescriptor()->name(),
                    printable(llvm::StringRef(reason).ltrim(": "))));
}

absl::Status readProtoFile(const std::string &path, pb::Message &message) {
  TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(path));
  return llvm::StringRef(path).ends_with_insensitive(".json")
             ? parseJson(contents, path, message)
             : parseTextProto(contents, path, message);
}

std::string toTextProto(const pb::Message &message,
                        std::initializer_list<const pb::Descriptor *> onOneLine) {
  pb::TextFormat::Printer printer;
  for (const pb::Descriptor *type : onOneLine)
    printer.RegisterMessagePrinter(type, std::make_unique<OneLinePrinter>().release());
  printer.SetUseUtf8StringEscaping(true);
  std::string result;
  printer.PrintToString(message, &result);
  return result;
}

std::string toBytes(const pb::Message &message) {
  std::string bytes;
  {
    pb::io::StringOutputStream stream(&bytes);
    pb::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

std::string toJson(const pb::Message &message, JsonDefaults defaults) {
  pb::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = defaults == JsonDefaults::Print;
  // MessageToJsonString would print maps in hash order, which differs from run to run.
  const std::unique_ptr<pb::util::TypeResolver> resolver(
      pb::util::NewTypeResolverForDescriptorPool("", pb::DescriptorPool::generated_pool()));
  std::string json;
  if (!pb::util::BinaryToJsonString(resolver.get(), "/" + message.GetTypeName(), toBytes(message),
                                    &json, options)
           .ok())
    llvm::reportFatalInternalError("a message did not convert to JSON");
  return json + "\n";
}

} // namespace tac
