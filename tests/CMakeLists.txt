find_package(GTest REQUIRED)

add_library(offload_test_devices STATIC
  support/faulty_platform.cpp
  support/host_compiler.cpp
  support/host_fiber.cpp
  support/host_grid.cpp
  support/host_kernels.cpp
  support/host_module.cpp
  support/host_platform.cpp
  support/host_rendezvous.cpp
  support/host_shared_memory.cpp)
# The sanitizers cannot follow a change of stacks.
set_source_files_properties(support/host_fiber.cpp support/host_grid.cpp support/host_rendezvous.cpp
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
file(GLOB prelude CONFIGURE_DEPENDS support/prelude/*)
offload_embed_headers(offload_test_devices host_headers ${prelude})
target_include_directories(offload_test_devices PUBLIC .)
target_link_libraries(offload_test_devices PUBLIC offload offload_core)

add_executable(offload-tests
  compiler/fake_classes.cpp
  native/call_layout_test.cpp
  native/copy_test.cpp
  native/cuda_errors_test.cpp
  native/elementwise_test.cpp
  native/engine_test.cpp
  native/family_test.cpp
  native/fork_test.cpp
  native/gpus_test.cpp
  native/heap_test.cpp
  native/keep_test.cpp
  native/kernel_cache_test.cpp
  native/lambda_model_test.cpp
  native/lambda_plan_test.cpp
  native/launch_test.cpp
  native/launches_test.cpp
  native/library_places_test.cpp
  native/machine_code_test.cpp
  native/memory_test.cpp
  native/narrow_test.cpp
  native/packed_nvrtc_test.cpp
  native/pieces_test.cpp
  native/reach_test.cpp
  native/recovery_test.cpp
  native/result_room_test.cpp
  native/shard_flow_test.cpp
  native/shard_pace_test.cpp
  native/sort_model_test.cpp
  native/sort_plan_test.cpp
  native/sort_test.cpp
  native/stopping_test.cpp
  native/terminal_test.cpp
  native/versions_test.cpp
  native/warp_test.cpp)
target_link_libraries(offload-tests PRIVATE
  offload_lambdas offload_test_devices GTest::gmock GTest::gtest_main)
target_compile_options(offload-tests PRIVATE -O1)

# Building it is the test. It gets only what a user's program does.
add_executable(offload-released-api native/released_api.cpp)
target_link_libraries(offload-released-api PRIVATE offload)
target_compile_options(offload-released-api PRIVATE -O0)

add_executable(offload-command-tests
  cli/command_line_test.cpp
  cli/console_test.cpp
  cli/devices_test.cpp
  cli/doctor_test.cpp
  cli/monitor_drm_test.cpp
  cli/monitor_nvidia_test.cpp
  cli/profile_outlook_test.cpp
  cli/profile_report_test.cpp
  cli/profile_run_test.cpp
  cli/recorder_test.cpp
  cli/top_terminal_test.cpp
  cli/top_test.cpp)
target_link_libraries(offload-command-tests PRIVATE
  offload_cli offload_profile offload_test_devices GTest::gmock GTest::gtest_main)
add_dependencies(offload-command-tests offload-command)
# Optimising these would take far longer than running them.
target_compile_options(offload-command-tests PRIVATE -O0)
offload_embed_headers(offload-command-tests troubleshooting_page
  ${PROJECT_SOURCE_DIR}/docs/troubleshooting.md)

add_executable(offload-compiler-tests
  compiler/case_file.cpp
  compiler/fake_classes.cpp
  compiler/file_test.cpp
  compiler/kernel_parts.cpp)
target_link_libraries(offload-compiler-tests PRIVATE offload_compiler GTest::gmock GTest::gtest_main)
target_include_directories(offload-compiler-tests PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(offload-compiler-tests PRIVATE -O0)
file(GLOB case_files CONFIGURE_DEPENDS compiler/cases/*.ir)
offload_embed_headers(offload-compiler-tests compiler_test_files ${case_files}
  ${PROJECT_SOURCE_DIR}/docs/worked-example.md ${CMAKE_CURRENT_SOURCE_DIR}/compiler/java/Example.java)

add_library(offload_listing_driver MODULE support/listing_driver.cpp)
target_include_directories(offload_listing_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(offload_listing_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/listing-driver)
add_dependencies(offload-command-tests offload_listing_driver)

add_library(offload_mock_nvml MODULE support/mock_nvml.cpp)
set_target_properties(offload_mock_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mock-nvml)
add_dependencies(offload-command-tests offload_mock_nvml)

if(OFFLOAD_JAVA)
  # These read the class files of the target `samples`.
  target_sources(offload-compiler-tests PRIVATE
    compiler/class_files.cpp
    compiler/compiled_lambda.cpp
    compiler/frontend_test.cpp
    compiler/worked_example_test.cpp)

  offload_jni_library(offload-jni-test support/jni_test_platform.cpp support/look_ahead_probe.cpp)
  target_link_libraries(offload-jni-test PRIVATE offload_test_devices)

  add_executable(offload-page-watch support/page_watch_main.cpp)

  add_library(offload_old_driver MODULE support/old_driver.cpp)
  set_target_properties(offload_old_driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/old-driver)
endif()
