# Configured with the user's toolchain file, to learn what project() is going to find.
cmake_minimum_required(VERSION 3.24)
project(probe LANGUAGES CXX)
file(
  WRITE "${CMAKE_BINARY_DIR}/answer"
  "${CMAKE_SYSTEM_NAME};${CMAKE_SYSTEM_PROCESSOR};${CMAKE_CXX_COMPILER}"
)
