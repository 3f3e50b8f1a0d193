package dev.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Requires.Modifier;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PackagingTest {
  @Test
  void theJarIsAModuleThatNeedsOnlyJavaBase() {
    ModuleDescriptor module =
        ModuleFinder.of(ChildJvm.BUILD.resolve("offload.jar"))
            .find("dev.offload")
            .orElseThrow()
            .descriptor();
    assertEquals("[dev.offload]", module.exports().toString());
    assertEquals(
        List.of("java.base"),
        module.requires().stream()
            .filter(r -> !r.modifiers().contains(Modifier.STATIC))
            .map(r -> r.name())
            .toList());
  }

  @Test
  void theJarHoldsNoClassThatCouldClashWithAnApplications() throws Exception {
    try (JarFile jar = new JarFile(ChildJvm.BUILD.resolve("offload.jar").toFile())) {
      assertEquals(
          List.of("module-info.class"),
          jar.stream()
              .map(JarEntry::getName)
              .filter(name -> name.endsWith(".class") && !name.startsWith("dev/offload/"))
              .toList());
    }
  }

  @Test
  void eachInternalPackageUsesOnlyThoseBelowIt() throws Exception {
    List<String> layers =
        List.of(
            "config",
            "bridge",
            "report",
            "memory",
            "heap",
            "comparator",
            "stream",
            "sort",
            "substitutes",
            "agent");
    Pattern internal = Pattern.compile("dev/offload/internal/(\\w+)/(\\w+)");
    Set<String> upwards = new TreeSet<>();
    try (JarFile jar = new JarFile(ChildJvm.BUILD.resolve("offload.jar").toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        Matcher user = internal.matcher(entry.getName());
        if (!user.lookingAt()) {
          continue;
        }
        assertTrue(layers.contains(user.group(1)), entry::getName);
        Matcher used =
            internal.matcher(new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1));
        while (used.find()) {
          if (layers.indexOf(used.group(1)) > layers.indexOf(user.group(1))) {
            upwards.add(user.group(2) + " uses " + used.group(2));
          }
        }
      }
    }
    // Each starts a report that the user has asked for, at a moment that only it knows of.
    assertEquals(Set.of("Engine uses Profile", "Settings uses Jmx"), upwards);
  }

  @Test
  void theManualExplainsEveryReason() throws Exception {
    String manual =
        Files.readString(Path.of(System.getProperty("offload.docs"), "configuration.md"));
    for (Reason reason : Reason.values()) {
      assertTrue(manual.contains("| `" + reason.code() + "` |"), reason::code);
    }
  }
}
