package dev.offload.internal.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private final List<String> warnings = new ArrayList<>();

  private Settings read(String assignments) {
    Properties properties = new Properties();
    for (String assignment : assignments.split(";", -1)) {
      String[] parts = assignment.split("=", 2);
      properties.setProperty(parts[0], parts[1]);
    }
    return new Settings(properties, warnings);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          other=sort                                    | OFF
          gpu.enable=sort                               | ENABLED
          gpu.enable=                                   | ENABLED
          'gpu.enable= Streams , SORT, '                | ENABLED
          gpu.enable=ALL;gpu.explain=true               | ENABLED
          gpu.enable=sort;gpu.devices=0                 | ENABLED
          gpu.enable=streams,elementwise                | OFF
          gpu.enable=sort;gpu.enforce=sort              | ENFORCED
          gpu.enforce=all;gpu.disable=streams           | ENFORCED
          gpu.enforce=sort;gpu.disable=                 | OFF
          com.ibm.gpu.enable=sort                       | ENABLED
          com.ibm.gpu.enforce=all                       | ENFORCED
          gpu.enable=sort;com.ibm.gpu.disable=sort      | OFF
          gpu.enable=streams;com.ibm.gpu.enable=sort    | OFF
          """)
  void disableBeatsEnforceBeatsEnable(String assignments, Mode mode) {
    assertEquals(mode, read(assignments).mode(Feature.SORT));
    assertEquals(List.of(), warnings);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          other=off                     | [INPUTS, RESULTS] | 0
          gpu.keep=                     | [INPUTS, RESULTS] | 0
          'gpu.keep= All'               | [INPUTS, RESULTS] | 0
          'gpu.keep=Results, inputs '   | [INPUTS, RESULTS] | 0
          gpu.keep=INPUTS               | [INPUTS]          | 0
          gpu.keep=results              | [RESULTS]         | 0
          gpu.keep=Off                  | []                | 0
          gpu.keep=input                | [INPUTS, RESULTS] | 1
          """)
  void whatIsKept(String assignments, String kept, int warned) {
    assertEquals(kept, read(assignments).keep.toString());
    assertEquals(warned, warnings.size());
  }

  @ParameterizedTest
  @CsvSource({
    "512m,536870912",
    "4G,4294967296",
    "' 4 GiB ',4294967296",
    "1.5gb,1610612736",
    "1000,1000",
    "99999999999t,9223372036854775807"
  })
  void sizesTakeUnits(String text, long bytes) {
    assertEquals(bytes, read("gpu.memory=" + text).memory);
    assertEquals(List.of(), warnings);
  }

  @ParameterizedTest
  @CsvSource({"1500000", "1_500_000", "'1,500,000'", "' 1 500 000'", "1.5E6"})
  void countsMayBeGrouped(String text) {
    assertEquals(1_500_000, read("gpu.threshold=" + text).threshold);
    assertEquals(List.of(), warnings);
  }

  @ParameterizedTest
  @CsvSource({
    "' OFF ',''",
    "' /my Kernels ',/my Kernels",
    "./off,./off",
    "None,''",
    "false,''",
    "NO,''",
    "0,''",
    "Disabled,''"
  })
  void theCacheIsAFolderOrOff(String text, String folder) {
    assertEquals(folder, read("gpu.cache=" + text).cache);
    assertEquals(List.of(), warnings);
  }

  @ParameterizedTest
  @CsvSource({"' OFF'", "none", "Disabled", "0"})
  void aWordForOffNamesNoFile(String word) {
    Settings settings = read("gpu.trace=" + word + ";gpu.library=" + word);
    assertTrue(settings.trace == null && settings.library == null);
    assertEquals(List.of(), warnings);
  }

  @Test
  void aLeadingTildeIsTheHomeFolder() {
    String home = System.getenv().getOrDefault("HOME", "/home/a");
    Settings settings = read("user.home=/home/a;gpu.trace=~/a/~;gpu.library=~/b.so");
    assertEquals(home + "/a/~", settings.trace);
    assertEquals(home + "/b.so", settings.library);
  }

  @ParameterizedTest
  @CsvSource({"'',true", "TRUE,true", "' on',true", "False,false", "0,false"})
  void flagsTakeTheUsualWords(String text, boolean value) {
    assertEquals(value, read("gpu.verbose=" + text).verbose);
    assertEquals(List.of(), warnings);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu.enable=true           | sort, elementwise, streams, all
          gpu.enable=,              | sort, elementwise, streams, all
          com.ibm.gpu.enable=a,b    | com.ibm.gpu.enable: "a,b"
          gpu.enabled=sort          | gpu.enable, gpu.enforce
          GPU.Enable=sort           | GPU.Enable
          gpu.threshold=-1          | a whole number
          gpu.threshold=1,5         | a whole number
          gpu.threshold=1.25e1      | a whole number
          gpu.threads=0             | at least 1
          gpu.memory=lots           | 512m or 4g
          gpu.verbose=loud          | true or false
          gpu.cache=                | a folder, or off
          gpu.trace=                | the path of a file
          gpu.trace=true            | the path of a file
          gpu.cache=Enabled         | a folder, or off
          """)
  void nonsenseIsIgnoredWithOneWarning(String assignment, String advice) {
    Settings settings = read(assignment);
    assertEquals(1, warnings.size(), warnings::toString);
    assertTrue(warnings.get(0).contains(advice), warnings::toString);
    assertEquals(Mode.OFF, settings.mode(Feature.SORT));
    assertTrue(settings.threshold < 0 && settings.memory < 0 && settings.threads > 1000);
    assertTrue(settings.trace == null && settings.cache == null);
  }

  @Test
  void theProfilerGivesWayToEachWayOfEnabling() {
    for (String key : List.of("gpu.enable", "gpu.enforce", "com.ibm.gpu.enable", "gpu.disable")) {
      Properties properties = new Properties();
      properties.setProperty("offload.profile.enable", "true");
      properties.setProperty(key, "sort");
      assertEquals(
          key.equals("gpu.disable") ? Mode.ENABLED : Mode.OFF,
          new Settings(properties, List.of()).mode(Feature.STREAMS),
          key);
    }
  }
}
