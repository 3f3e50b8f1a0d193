cmake_minimum_required(VERSION 3.22)

# The toolkit's installers do not put nvcc on the PATH.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
project(offload VERSION 0.1.0 LANGUAGES CXX CUDA)

set(OFFLOAD_CUDA_ARCH all CACHE STRING "nvcc's -arch: all (every architecture, plus PTX), native, sm_90, ...")
set(OFFLOAD_SANITIZE "" CACHE STRING "The compiler's -fsanitize: thread, or address,undefined")
option(OFFLOAD_COMMAND "Build the offload command" ${PROJECT_IS_TOP_LEVEL})
option(OFFLOAD_JAVA "Build offload.jar" ${PROJECT_IS_TOP_LEVEL})
option(OFFLOAD_DEVELOPMENT "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(OFFLOAD_INSTALL "Give cmake --install and CPack their rules" ${PROJECT_IS_TOP_LEVEL})
option(OFFLOAD_WERROR "Treat compiler warnings as errors" OFF)
# The jar and the tests share the command's code.
if(OFFLOAD_JAVA OR OFFLOAD_DEVELOPMENT)
  set(OFFLOAD_COMMAND ON)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(cmake/CompilerSettings.cmake)
include(cmake/EmbedHeaders.cmake)

find_package(CUDAToolkit 12.6 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OFFLOAD_HIGHWAY REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)
pkg_check_modules(OFFLOAD_XXHASH REQUIRED libxxhash)
if(OFFLOAD_COMMAND)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json 3.11 REQUIRED)
endif()

add_library(offload_kernels STATIC
  kernels/architectures.cu
  kernels/changes.cu
  kernels/merge.cu
  kernels/narrow_tiles.cu
  kernels/permutation.cu
  kernels/radix_sort.cu
  kernels/selection.cu)
target_include_directories(offload_kernels PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels>)
target_link_libraries(offload_kernels PUBLIC CUDA::cudart_static)
offload_device_code(offload_kernels ${OFFLOAD_CUDA_ARCH})
# Every -arch but native embeds PTX.
set_source_files_properties(kernels/architectures.cu PROPERTIES
  COMPILE_DEFINITIONS OFFLOAD_WITH_PTX=$<NOT:$<STREQUAL:${OFFLOAD_CUDA_ARCH},native>>)

add_subdirectory(native)
if(OFFLOAD_JAVA)
  include(cmake/Java.cmake)
endif()
if(OFFLOAD_DEVELOPMENT)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_executable(offload-example examples/sort.cpp)
  target_link_libraries(offload-example PRIVATE offload::offload)
  add_executable(offload-elementwise-example examples/elementwise.cpp)
  target_link_libraries(offload-elementwise-example PRIVATE offload::offload)
endif()
if(OFFLOAD_INSTALL)
  include(cmake/Install.cmake)
endif()
offload_unify_folders(${PROJECT_SOURCE_DIR})
