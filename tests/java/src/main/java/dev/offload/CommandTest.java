package dev.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code java -jar offload.jar}, and {@link Gpu#devices()}, which shares its facts. */
class CommandTest {
  private static final String JAR = ChildJvm.BUILD.resolve("offload.jar").toString();
  private static final String COMMAND = ChildJvm.BUILD.resolve("bin/offload").toString();

  private static ChildJvm withListingDriver() {
    return new ChildJvm().env("LD_LIBRARY_PATH", ChildJvm.BUILD + "/lib/listing-driver");
  }

  private static String manual(String page) throws Exception {
    return Files.readString(Path.of(System.getProperty("offload.docs"), page));
  }

  private static List<String> messagesOfTheManual() throws Exception {
    String messages = manual("troubleshooting.md").split("## Messages", -1)[1];
    return messages
        .lines()
        .filter(line -> line.startsWith("| "))
        .flatMap(line -> Pattern.compile("`(.+?)`").matcher(line.split("\\|", -1)[1]).results())
        .map(phrase -> phrase.group(1))
        .toList();
  }

  /** "status: detail" by check. It fails on other output, such as a native-access warning. */
  private static Map<String, String> checksOf(String report) {
    String json = report.replace("WARNING: java.io.tmpdir directory does not exist\n", "");
    Map<String, String> checks = new HashMap<>();
    for (JsonElement one :
        JsonParser.parseString(json).getAsJsonObject().getAsJsonArray("checks")) {
      JsonObject check = one.getAsJsonObject();
      checks.put(
          check.get("check").getAsString(),
          check.get("status").getAsString() + ": " + check.get("detail").getAsString());
    }
    return checks;
  }

  private static void assertStarts(String start, String text) {
    assertTrue(text.startsWith(start), text);
  }

  @Test
  void theJarTheCommandAndTheApiListTheSame() throws Exception {
    String listed = withListingDriver().execute(List.of(COMMAND, "devices", "--json"));
    assertEquals(listed, withListingDriver().launch("-jar", JAR, "Devices", "--json"));

    JsonArray cards = JsonParser.parseString(listed).getAsJsonObject().getAsJsonArray("devices");
    String page = manual("devices.md");
    for (String key : cards.get(0).getAsJsonObject().keySet()) {
      assertTrue(page.contains("`" + key + "`"), key);
    }
    cards.forEach(card -> card.getAsJsonObject().remove("sort_thresholds"));
    String expected = cards.toString();
    withListingDriver()
        .with("-Xcheck:jni")
        .run(
            () -> {
              List<GpuDevice> devices = Gpu.devices();
              Object facts = devices.stream().map(GpuDevice::properties).toList();
              assertEquals(
                  expected,
                  new GsonBuilder().serializeNulls().create().toJsonTree(facts).toString());
              GpuDevice old = devices.get(0);
              assertEquals(OptionalInt.of(384), old.cores());
              assertEquals(OptionalInt.empty(), devices.get(4).cores());
              assertTrue(old.problem().orElseThrow().contains("too old for this build"));
              assertEquals(OptionalInt.empty(), old.sortThreshold(int.class));
              assertThrows(UnsupportedOperationException.class, () -> old.properties().clear());
            });
  }

  @ParameterizedTest
  @EnumSource
  void aCardIsMeasuredOnlyOnRequestAndOnce(Backend backend) throws Exception {
    backend
        .jvmWithFaults(
            backend == Backend.HOST ? "-Dgpu.memory=3m" : "-Dgpu.memory=1g", "-Xcheck:jni")
        .run(
            () -> {
              GpuDevice device = Gpu.devices().get(0);
              assertFalse(device.problem().isPresent());
              assertEquals(0, TestDevice.takeBytesUp());
              OptionalInt threshold = device.sortThreshold(long.class);
              assertTrue(TestDevice.takeBytesUp() > 0);
              assertTrue(backend == Backend.HOST || threshold.isPresent());
              assertEquals(threshold, device.sortThreshold(long.class));
              assertEquals(0, TestDevice.takeBytesUp());
              assertThrows(
                  IllegalArgumentException.class, () -> device.sortThreshold(String.class));

              TestDevice.failFrom(3);
              assertEquals(OptionalInt.empty(), Gpu.devices().get(0).sortThreshold(long.class));
            });
  }

  @Test
  void aDisabledCardIsNotMeasured() throws Exception {
    Backend.HOST
        .jvm("-Dgpu.disable=all")
        .run(
            () -> {
              assertEquals(OptionalInt.empty(), Gpu.devices().get(0).sortThreshold(int.class));
              assertEquals(0, TestDevice.takeBytesUp());
            });
  }

  @ParameterizedTest
  @EnumSource
  void theDoctorChecksTheRunningJvmAndTheDevice(Backend backend, @TempDir Path cache)
      throws Exception {
    Map<String, String> checks =
        checksOf(
            backend
                .jvm("-Dgpu.cache=" + cache, "-Dgpu.disable=streams")
                .env("JAVA_HOME", "/no such")
                .launch("-jar", JAR, "doctor", "--json"));
    assertStarts("ok: JDK " + System.getProperty("java.version"), checks.get("jdk"));
    assertStarts("ok: " + cache, checks.get("cache-folder"));
    assertStarts("warning: gpu.disable", checks.get("settings"));
    assertStarts("ok: ", checks.get("sort"));
    assertStarts("ok: ", checks.get("kernel"));
  }

  @ParameterizedTest
  @CsvSource({
    "-Djava.io.tmpdir=/no such, java.io.tmpdir",
    "-Dos.name=FreeBSD, Linux on x86-64",
    "-Dgpu.library=missing.so, gpu.library"
  })
  void aLibraryThatDoesNotLoadIsAFinding(String option, String cure) throws Exception {
    ChildJvm jvm = new ChildJvm().with(option).expectingExit(1);
    String finding = checksOf(jvm.launch("-jar", JAR, "doctor", "--json")).get("library");
    assertStarts("failed: ", finding);
    assertTrue(finding.contains(cure), finding);
    assertTrue(messagesOfTheManual().stream().anyMatch(finding::contains), finding);
  }

  @Test
  void theCommandFindsATempFolderWrongInTheJarsWords() throws Exception {
    String option = "-Djava.io.tmpdir=/no-such";
    ChildJvm jvm = new ChildJvm().with(option).expectingExit(1);
    String byJar = checksOf(jvm.launch("-jar", JAR, "doctor", "--json")).get("library");
    String report =
        withListingDriver()
            .env("JAVA_HOME", System.getProperty("java.home"))
            .env("JAVA_TOOL_OPTIONS", option)
            .expectingExit(1)
            .execute(List.of(COMMAND, "doctor", "--json"));
    assertEquals(
        byJar.replaceAll("\\(.*\\)", ""),
        checksOf(report).get("temp-folder").replaceAll("\\(.*\\)", ""));
    assertTrue(jvm.launch("-jar", JAR, "devices").contains("offload: the native library"));
  }

  /** A class of a version that no JVM knows does here what those of Java 17 do on an older one. */
  @Test
  void anOldJdkIsAFinding(@TempDir Path folder) throws Exception {
    assertEquals(52, ByteBuffer.wrap(classFile("CommandEntry")).getShort(6));
    Files.write(
        Files.createDirectories(folder.resolve("dev/offload/internal/bridge"))
            .resolve("NativeCommand.class"),
        ByteBuffer.wrap(classFile("internal/bridge/NativeCommand"))
            .putShort(6, (short) 999)
            .array());
    String output =
        new ChildJvm()
            .expectingExit(1)
            .launch("-cp", folder + ":" + JAR, CommandEntry.class.getName(), "doctor");
    assertStarts("failed   jdk             Offload needs JDK 17 or later", output);
  }

  private static byte[] classFile(String name) throws Exception {
    try (InputStream in = Gpu.class.getResourceAsStream(name + ".class")) {
      return in.readAllBytes();
    }
  }

  @Test
  void theJarLeavesTopToTheCommand() throws Exception {
    String output = new ChildJvm().expectingExit(2).launch("-jar", JAR, "top");
    assertEquals(1, output.lines().count(), output);
    assertTrue(output.contains("use the offload command"), output);
    String help = new ChildJvm().launch("-jar", JAR, "--help");
    assertTrue(help.contains("doctor") && help.contains("profile") && !help.contains("busy"), help);
  }

  @Test
  void withoutTheLibraryHelpAndWrongWordsGetTheUsage() throws Exception {
    ChildJvm jvm = new ChildJvm().with("-Dgpu.library=missing.so");
    assertStarts("Usage: ", jvm.launch("-jar", JAR, "doctor", "--help"));
    assertStarts("Usage: ", jvm.expectingExit(2).launch("-jar", JAR, "bogus", "--json"));
  }

  @Test
  void everyMessageOfTheManualIsInTheJarOrTheCommand() throws Exception {
    StringBuilder contents = new StringBuilder(Files.readString(Path.of(COMMAND), ISO_8859_1));
    try (JarFile jar = new JarFile(JAR)) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        contents.append(new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
      }
    }
    List<String> messages = messagesOfTheManual();
    assertFalse(messages.isEmpty());
    assertEquals(List.of(), messages.stream().filter(text -> contents.indexOf(text) < 0).toList());
  }
}
