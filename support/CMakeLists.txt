add_library(tac_support
  deferred_signals.cc delegate_names.cc fast_start.cc mapped_file.cc older_glibc.cc proto_io.cc
  staged_files.cc status.cc text.cc text_file.cc)
target_link_libraries(tac_support PUBLIC LLVMSupport deps::abseil deps::protobuf PRIVATE ZLIB::ZLIB)
