# find_package(Weft) gives the library as Weft::weft, and
#
#   weft_add_kernels(TARGET FILE.cl [NAME name] [OPTIONS option...])
#
# which runs `weft compile` with those options, adds NAME.c to the target, lets it include NAME.h,
# and links it with the library. NAME is the file's own unless it is given. A cross build sets
# WEFT_EXECUTABLE to a weft that runs on the build machine.
cmake_policy(VERSION 3.21)

# This file is in LIBDIR/cmake/weft, and LIBDIR is one or two folders below the prefix.
get_filename_component(_weft_libdir "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
set(_weft_prefixes "${_weft_libdir}/.." "${_weft_libdir}/../..")
find_library(WEFT_LIBRARY weft HINTS "${_weft_libdir}" NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
find_path(WEFT_INCLUDE_DIR weft/weft.h HINTS ${_weft_prefixes} PATH_SUFFIXES include
          NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
find_program(WEFT_EXECUTABLE weft HINTS ${_weft_prefixes} PATH_SUFFIXES bin
             NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
unset(_weft_libdir)
unset(_weft_prefixes)

if(NOT WEFT_LIBRARY OR NOT WEFT_INCLUDE_DIR)
  set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)
  set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE
      "libweft or weft/weft.h is missing: set WEFT_LIBRARY and WEFT_INCLUDE_DIR")
  return()
endif()

if(NOT TARGET Weft::weft)
  add_library(Weft::weft UNKNOWN IMPORTED)
  set_target_properties(Weft::weft PROPERTIES IMPORTED_LOCATION "${WEFT_LIBRARY}"
                        INTERFACE_INCLUDE_DIRECTORIES "${WEFT_INCLUDE_DIR}")
endif()

function(weft_add_kernels target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NAME OPTIONS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "weft_add_kernels takes one file, then NAME or OPTIONS, "
                        "but got ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT WEFT_EXECUTABLE)
    message(FATAL_ERROR "The program weft is missing: install it, or set WEFT_EXECUTABLE")
  endif()
  # Without this, CMake would leave NAME.c out of a C++ project in silence.
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "weft_add_kernels writes C: add C to the languages of project()")
  endif()
  if(NOT DEFINED arg_NAME)
    get_filename_component(arg_NAME "${source}" NAME_WLE)
  endif()
  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.weft")
  set(stem "${folder}/${arg_NAME}")
  add_custom_command(
    OUTPUT "${stem}.c" "${stem}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${WEFT_EXECUTABLE}" compile "${source}" -o "${stem}" --depfile "${stem}.d"
            ${arg_OPTIONS}
    DEPENDS "${source}" "${WEFT_EXECUTABLE}"
    DEPFILE "${stem}.d"
    VERBATIM)
  target_sources(${target} PRIVATE "${stem}.c" "${stem}.h")
  target_include_directories(${target} PRIVATE "${folder}")
  # Properties, since target_link_libraries() would force its style of call on the project.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Weft::weft)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                 "$<LINK_ONLY:Weft::weft>")
  endif()
endfunction()
