cmake_minimum_required(VERSION 3.21)
project(fall C)

set(WEFTFLAGS "" CACHE STRING "Options for `weft compile`, such as --target;cpu")

find_package(Weft 0.1 REQUIRED)
add_executable(fall fall.c)
weft_add_kernels(fall kernels.cl OPTIONS ${WEFTFLAGS})
