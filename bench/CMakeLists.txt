# One cubin runs on a whole major architecture, and Thrust is slow to compile.
string(REGEX REPLACE "^all$" all-major peer_arch ${OFFLOAD_CUDA_ARCH})
add_library(offload_bench_peers STATIC native/cuda_peers.cu)
offload_device_code(offload_bench_peers ${peer_arch})

add_executable(offload-bench
  native/expressions.cpp native/family.cpp native/main.cpp native/measure.cpp native/report.cpp)
target_link_libraries(offload-bench PRIVATE
  offload::offload offload_bench_peers fmt::fmt-header-only CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(offload-kernel-peers native/kernel_peers.cu)
offload_device_code(offload-kernel-peers ${peer_arch})
# Java rounds each product and each sum.
target_compile_options(offload-kernel-peers PRIVATE --fmad=false)

if(OFFLOAD_JAVA)
  # Built only when named, since it fetches third parties' libraries.
  add_custom_target(benchmark-programs
    COMMAND ${MAVEN} ${maven_quiet} -Doffload.build=${PROJECT_BINARY_DIR}
            --file bench/programs/pom.xml package
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
endif()
