add_library(tac_support delegate_names.cc files.cc proto_io.cc text.cc)
target_link_libraries(tac_support PUBLIC LLVMSupport deps::abseil deps::protobuf PRIVATE ZLIB::ZLIB)
