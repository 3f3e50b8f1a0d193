# The JNI library, and the jars that Maven builds around it.

find_program(MAVEN mvn REQUIRED)
find_program(JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin REQUIRED)
# FindJNI insists on AWT, which a headless JDK lacks.
file(REAL_PATH ${JAVAC} javac_file)
cmake_path(APPEND javac_file ../../include OUTPUT_VARIABLE jni_headers)
cmake_path(NORMAL_PATH jni_headers)

add_library(offload_jni_objects OBJECT
  native/jni/binding.cpp
  native/jni/engines.cpp
  native/jni/java_call.cpp
  native/jni/java_job.cpp
  native/jni/java_packed_files.cpp
  native/jni/java_pipeline.cpp
  native/jni/native_arrays.cpp
  native/jni/native_bytecode.cpp
  native/jni/native_command.cpp
  native/jni/native_devices.cpp
  native/jni/native_keeping.cpp
  native/jni/native_kernels.cpp
  native/jni/native_lambdas.cpp
  native/jni/native_metrics.cpp
  native/jni/native_profile.cpp
  native/jni/native_runtime.cpp
  native/jvm/array_bytes.cpp
  native/jvm/atomic_merges.cpp
  native/jvm/bootstraps.cpp
  native/jvm/critical_sections.cpp
  native/jvm/device_arrays.cpp
  native/jvm/frame_access.cpp
  native/jvm/java_array.cpp
  native/jvm/java_caller.cpp
  native/jvm/java_heap_access.cpp
  native/jvm/java_heap_reader.cpp
  native/jvm/java_kept_heap.cpp
  native/jvm/java_look_ahead.cpp
  native/jvm/java_results.cpp
  native/jvm/java_rows.cpp
  native/jvm/java_survey.cpp
  native/jvm/java_survey_keeping.cpp
  native/jvm/java_thread.cpp
  native/jvm/java_vm.cpp
  native/jvm/jvm_classes.cpp
  native/jvm/jvm_math.cpp
  native/jvm/live_frames.cpp
  native/jvm/native_holds.cpp
  native/jvm/new_jdk.cpp
  native/jvm/other_threads.cpp
  native/jvm/path_guards.cpp
  native/jvm/vm_death.cpp
  native/jvm/vm_flags.cpp)
target_include_directories(offload_jni_objects SYSTEM PUBLIC ${jni_headers} ${jni_headers}/linux)
target_link_libraries(offload_jni_objects PUBLIC
  offload_cli offload_profile offload_lambdas offload_lookahead offload_monitor)

# The sources must define what platform_choice.hpp declares.
function(offload_jni_library target)
  set(exports ${PROJECT_SOURCE_DIR}/native/jni/exports.map)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE offload_jni_objects)
  # nodelete: its threads outlive the class loader that loaded it.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc $<$<CONFIG:Release>:-s>
    "LINKER:--version-script=${exports},--gc-sections,--no-undefined,-z,nodelete")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

offload_jni_library(offload-jni native/jni/platform_choice.cpp)

# Unlike --quiet, this shows the compiler's warnings, which fail the build.
set(maven_quiet --batch-mode -Dorg.slf4j.simpleLogger.defaultLogLevel=error
  -Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.compiler=warn)

# Builds the Maven module in the folder `module`, and puts its jar at the top of the build folder.
function(offload_jar name module)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${module}/src/*)
  set(jar ${PROJECT_BINARY_DIR}/${name}.jar)
  add_custom_command(OUTPUT ${jar}
    COMMAND ${MAVEN} ${maven_quiet} -Doffload.build=${PROJECT_BINARY_DIR}
            --projects ${module} --also-make package
    # Not a plain copy: ModiTect leaves the jar readable by its owner only.
    COMMAND install -m 644 ${PROJECT_BINARY_DIR}/java/${name}/${name}.jar ${jar}
    DEPENDS ${sources} pom.xml ${module}/pom.xml ${ARGN}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  add_custom_target(${name}-jar ALL DEPENDS ${jar})
endfunction()

# For scripts/pack-nvrtc.
file(WRITE ${PROJECT_BINARY_DIR}/cuda-version ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})

# Each waits for the one before, as all three write to Maven's folder for the library.
offload_jar(offload java offload-jni)
if(OFFLOAD_DEVELOPMENT)
  # Tuning.java is checked in, so that Maven and an IDE need no C++ to compile the Java.
  set(java_tuning ${PROJECT_SOURCE_DIR}/java/src/main/java/dev/offload/internal/config/Tuning.java)
  add_executable(offload-java-tuning native/plan/java_tuning_main.cpp)
  target_link_libraries(offload-java-tuning PRIVATE offload_core)
  add_custom_target(update-java-tuning offload-java-tuning write ${java_tuning} VERBATIM)
  add_custom_target(check-java-tuning offload-java-tuning check ${java_tuning} VERBATIM)
  add_dependencies(offload-jar check-java-tuning)

  offload_jar(offload-tests tests/java offload-jar ${PROJECT_BINARY_DIR}/offload.jar)
  offload_jar(offload-benchmarks bench/java offload-tests-jar ${PROJECT_BINARY_DIR}/offload.jar)

  file(GLOB workload_sources CONFIGURE_DEPENDS workloads/*.java)
  set(workloads ${PROJECT_BINARY_DIR}/workloads)
  add_custom_command(OUTPUT ${workloads}/Speed.class ${workloads}/Semantics.expected
    COMMAND ${JAVAC} --release 17 -d ${workloads} ${workload_sources}
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/workloads/Semantics.expected ${workloads}
    DEPENDS ${workload_sources} workloads/Semantics.expected
    VERBATIM)
  add_custom_target(workloads ALL DEPENDS ${workloads}/Speed.class)

  # These two are made here, as a GPU host may have no javac.
  set(sample ${PROJECT_SOURCE_DIR}/tests/java/Sample.java)
  set(samples ${PROJECT_BINARY_DIR}/samples)
  add_custom_command(OUTPUT ${samples}/17/Sample.class
    COMMAND ${JAVAC} -g --release 17 -d ${samples}/g ${sample}
    COMMAND ${JAVAC} -g:none --release 17 -d ${samples}/g-none ${sample}
    COMMAND ${JAVAC} -Xlint:-options --release 8 -d ${samples}/8 ${sample}
    COMMAND ${JAVAC} --release 11 -d ${samples}/11 ${sample}
    COMMAND ${JAVAC} --release 17 -d ${samples}/17 ${sample}
    DEPENDS ${sample}
    VERBATIM)
  file(GLOB compiler_samples CONFIGURE_DEPENDS tests/compiler/java/*.java)
  add_custom_command(OUTPUT ${samples}/compiler/Example.class
    COMMAND ${JAVAC} --release 17 -d ${samples}/compiler ${compiler_samples}
    DEPENDS ${compiler_samples}
    VERBATIM)
  add_custom_target(samples ALL DEPENDS ${samples}/17/Sample.class ${samples}/compiler/Example.class)

  # A JDK's release file names its version.
  file(GLOB releases /usr/lib/jvm/*/release)
  foreach(release IN LISTS releases)
    file(STRINGS ${release} is_newer REGEX "^JAVA_VERSION=\"(2[2-9]|[3-9][0-9])")
    cmake_path(REPLACE_FILENAME release bin/javac OUTPUT_VARIABLE javac)
    if(is_newer AND EXISTS ${javac} AND NOT OFFLOAD_NEWER_JAVAC)
      set(OFFLOAD_NEWER_JAVAC ${javac})
    endif()
  endforeach()
  if(OFFLOAD_NEWER_JAVAC)
    set(newer ${PROJECT_SOURCE_DIR}/tests/java/NewerJava.java)
    add_custom_command(OUTPUT ${samples}/22/dev/offload/NewerJava.class
      COMMAND ${OFFLOAD_NEWER_JAVAC} --release 22 -cp offload.jar:offload-tests.jar -d ${samples}/22 ${newer}
      DEPENDS ${newer} offload-tests-jar
      VERBATIM)
    add_custom_target(newer-sample ALL DEPENDS ${samples}/22/dev/offload/NewerJava.class)
  endif()

  set(batch ${PROJECT_BINARY_DIR}/random-lambdas)
  file(GLOB generator_sources CONFIGURE_DEPENDS tests/java/src/main/java/dev/offload/fuzz/*)
  cmake_path(REPLACE_FILENAME javac_file java OUTPUT_VARIABLE java_file)
  add_custom_command(OUTPUT ${batch}/P1.class
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${batch}
    COMMAND ${java_file} -cp offload.jar:offload-tests.jar dev.offload.fuzz.Batch ${batch} 1 30
    COMMAND ${java_file} -cp offload.jar:offload-tests.jar dev.offload.fuzz.Batch ${batch} 1000000 10
    COMMAND ${java_file} -cp offload.jar:offload-tests.jar dev.offload.fuzz.Batch ${batch} 2000000 18
    COMMAND ${java_file} -cp offload.jar:offload-tests.jar dev.offload.fuzz.Batch ${batch} 3000000 6
    COMMAND ${java_file} -cp offload.jar:offload-tests.jar dev.offload.fuzz.Batch ${batch}/pipelines 4000000 50
    COMMAND ${java_file} -cp offload.jar:offload-tests.jar dev.offload.fuzz.Batch ${batch}/sequences 5000000 16
    DEPENDS ${generator_sources} offload-tests-jar
    VERBATIM)
  add_custom_target(random-lambdas ALL DEPENDS ${batch}/P1.class)
endif()
