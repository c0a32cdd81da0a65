add_library(tac_support files.cc proto_io.cc text.cc)
target_link_libraries(tac_support PUBLIC LLVMSupport deps::abseil deps::protobuf PRIVATE ZLIB::ZLIB)
