cmake_minimum_required(VERSION 3.20)
project(predict LANGUAGES CXX)

find_package(tac REQUIRED COMPONENTS client)

add_executable(predict predict.cc)
target_link_libraries(predict PRIVATE tac::client)
