# All that the C++ API and the JNI library share. It needs no shared library but libc.
add_library(offload_core STATIC
  device/assembler_report.cpp
  device/chips.cpp
  device/cuda_device.cpp
  device/cuda_driver.cpp
  device/cuda_errors.cpp
  device/cuda_module.cpp
  device/cuda_platform.cpp
  device/driver_functions.cpp
  device/exit_gate.cpp
  device/file_owners_linux.cpp
  device/fork_guard.cpp
  device/host_limits_linux.cpp
  device/host_os_linux.cpp
  device/large_stack_linux.cpp
  device/memory_pool.cpp
  device/nvrtc_compiler.cpp
  device/nvtx.cpp
  device/python_environments.cpp
  device/shared_library_linux.cpp
  device/survey.cpp
  device/toolkit_library.cpp
  device/written_pages_linux.cpp
  launch/cache_files_linux.cpp
  launch/digest.cpp
  launch/disk_cache_linux.cpp
  launch/kernel_cache.cpp
  launch/packed_nvrtc_linux.cpp
  plan/cpu_model.cpp
  plan/decision.cpp
  plan/gpu_model.cpp
  plan/sort_model.cpp
  plan/sort_plan.cpp
  profile/work.cpp
  runtime/background.cpp
  runtime/changed_elements.cpp
  runtime/gpu_context.cpp
  runtime/pinned_memory.cpp
  runtime/resident_array.cpp
  runtime/runtime.cpp
  runtime/shard_flow.cpp
  runtime/user_kernel.cpp
  sort/calibration.cpp
  sort/device_steps.cpp
  sort/early_sort.cpp
  sort/gpu_sort.cpp
  sort/key_link.cpp
  sort/merged_sort.cpp
  sort/resident_sort.cpp
  sort/sort_engine.cpp
  sort/sorted_runs.cpp
  sort/thresholds.cpp
  sort/whole_sort.cpp
  transfer/copy_pool.cpp
  transfer/host_cpu_x86.cpp
  transfer/narrow_array.cpp
  transfer/pipeline.cpp)
target_include_directories(offload_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(offload_core PUBLIC
  offload_kernels $<BUILD_INTERFACE:fmt::fmt-header-only> Threads::Threads)
target_link_libraries(offload_core PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(offload_core SYSTEM PRIVATE ${OFFLOAD_XXHASH_INCLUDE_DIRS})
file(GLOB kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/generated/*.hpp)
offload_embed_headers(offload_core kernel_headers ${kernel_headers})

add_library(offload STATIC
  elementwise/elementwise.cpp
  elementwise/expression_kernels.cpp
  elementwise/fold.cpp
  elementwise/transform.cpp
  sort/cpu_sort.cpp
  sort/request_check.cpp
  sort/sorter.cpp)
add_library(offload::offload ALIAS offload)
target_compile_features(offload PUBLIC cxx_std_20)
target_include_directories(offload PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(offload PRIVATE offload_core PkgConfig::OFFLOAD_HIGHWAY)
# Floating-point and unsigned keys are sorted in place as signed integers.
set_source_files_properties(sort/cpu_sort.cpp PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)

# The C++ library ends here.
if(NOT OFFLOAD_COMMAND)
  return()
endif()

# The profiled JVM's side of `offload profile`. CUPTI is opened at run time.
find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(NOT CUPTI_INCLUDE_DIR)
  message(FATAL_ERROR "The CUDA Toolkit lacks CUPTI's headers. Install its cuda-cupti-dev, "
                      "cuda-nvtx and cuda-profiler-api packages, or set CUPTI_INCLUDE_DIR.")
endif()
add_library(offload_profile STATIC
  profile/cupti_counters.cpp
  profile/cupti_instruments.cpp
  profile/cupti_library.cpp
  profile/kernel_facts.cpp
  profile/kernel_log.cpp
  profile/recorder.cpp)
target_include_directories(offload_profile SYSTEM PUBLIC ${CUPTI_INCLUDE_DIR})
target_link_libraries(offload_profile PUBLIC offload_core nlohmann_json::nlohmann_json)

add_subdirectory(compiler)
add_subdirectory(lookahead)

# What runs the compiler's kernels.
add_library(offload_lambdas STATIC
  heap/heap_image.cpp
  heap/heap_walk.cpp
  heap/heap_walk_elements.cpp
  heap/heap_walk_shelf.cpp
  heap/heap_walk_survey.cpp
  heap/native_memory_linux.cpp
  heap/native_overlaps.cpp
  heap/reach.cpp
  heap/shapes.cpp
  heap/unshared_rows.cpp
  heap/updates.cpp
  heap/watch.cpp
  heap/write_back.cpp
  keep/call_keeping.cpp
  keep/call_keeping_bring.cpp
  keep/deferral.cpp
  keep/exchange.cpp
  keep/graph_form.cpp
  keep/held_data.cpp
  keep/kept_array.cpp
  keep/kept_data.cpp
  keep/kept_graph.cpp
  keep/kept_store.cpp
  keep/overlaps.cpp
  keep/page_watch.cpp
  keep/path_gate.cpp
  keep/range_set.cpp
  keep/sighting.cpp
  keep/table_slots.cpp
  lambda/call_layout.cpp
  lambda/deferred_offer.cpp
  lambda/explanation.cpp
  lambda/gpu_lambda.cpp
  lambda/image_flow.cpp
  lambda/kept_call.cpp
  lambda/lambda_call.cpp
  lambda/lambda_engine.cpp
  lambda/lambda_offer.cpp
  lambda/lambda_site.cpp
  lambda/lane_count.cpp
  lambda/launches.cpp
  lambda/resident_holds.cpp
  lambda/shard_offer.cpp
  lambda/terminal.cpp
  math/decoder.cpp
  math/integer_instructions.cpp
  math/lifter.cpp
  math/machine.cpp
  math/process_memory_linux.cpp
  math/reciprocals_x86.cpp
  math/routine.cpp
  math/routine_writer.cpp
  math/trial.cpp
  math/vector_instructions.cpp
  plan/keep_plan.cpp
  plan/lambda_model.cpp
  plan/lambda_plan.cpp
  plan/result_room.cpp
  plan/shard_pace.cpp)
target_link_libraries(offload_lambdas PUBLIC offload_compiler offload_core)

# How busy the cards are.
add_library(offload_monitor STATIC
  monitor/drm_cards_linux.cpp
  monitor/drm_clients_linux.cpp
  monitor/monitor.cpp
  monitor/nvidia.cpp
  monitor/nvml.cpp
  monitor/system_files_linux.cpp)
target_link_libraries(offload_monitor PUBLIC offload_core)

# What the command shares with `java -jar offload.jar`.
add_library(offload_cli STATIC
  cli/arguments.cpp
  cli/console.cpp
  cli/csv.cpp
  cli/inspect/devices.cpp
  cli/inspect/doctor.cpp
  cli/inspect/facts.cpp
  cli/inspect/findings.cpp
  cli/inspect/host_checks.cpp
  cli/inspect/host_probes_linux.cpp
  cli/inspect/jvm.cpp
  cli/inspect/trials.cpp
  cli/table.cpp
  cli/text_width.cpp)
target_compile_definitions(offload_cli PRIVATE OFFLOAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(offload_cli
  PUBLIC offload_monitor nlohmann_json::nlohmann_json PRIVATE offload_profile CLI11::CLI11)

add_executable(offload-command cli/main.cpp)
target_sources(offload-command PRIVATE
  cli/top/card_text.cpp
  cli/top/dashboard.cpp
  cli/top/log_formats.cpp
  cli/top/loop_output_linux.cpp
  cli/top/top.cpp)
set_target_properties(offload-command PROPERTIES OUTPUT_NAME offload)
target_link_libraries(offload-command PRIVATE offload_cli)
target_link_options(offload-command PRIVATE
  -static-libstdc++ -static-libgcc $<$<CONFIG:Release>:-s> LINKER:--gc-sections)
target_sources(offload_cli PRIVATE
  cli/profile/advice.cpp
  cli/profile/busy_time.cpp
  cli/profile/data_forms.cpp
  cli/profile/document.cpp
  cli/profile/html_form.cpp
  cli/profile/java_options.cpp
  cli/profile/named_files.cpp
  cli/profile/outlook.cpp
  cli/profile/outlook_text.cpp
  cli/profile/output_check.cpp
  cli/profile/paths_linux.cpp
  cli/profile/private_folder_linux.cpp
  cli/profile/process_linux.cpp
  cli/profile/profile.cpp
  cli/profile/reader.cpp
  cli/profile/report.cpp
  cli/profile/tally.cpp
  cli/profile/text_form.cpp
  cli/profile/verdicts.cpp)
file(GLOB page_files CONFIGURE_DEPENDS cli/profile/page/*)
offload_embed_headers(offload_cli profile_page_files ${page_files})

# None of this is on a call's path, and the jar's library is unpacked at every start.
foreach(target offload_monitor offload_cli offload-command)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
endforeach()
