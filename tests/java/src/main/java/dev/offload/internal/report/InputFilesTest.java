package dev.offload.internal.report;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.offload.Jars;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputFilesTest {
  @Test
  void theTraceNeverReplacesCode(@TempDir Path folder) throws Exception {
    Path jar = Jars.write(folder.resolve("app.jar"), Map.of("a", new byte[1]));
    Path script = Files.writeString(folder.resolve("run"), "#!/bin/sh");
    Path link = Files.createSymbolicLink(folder.resolve("link"), jar);
    for (Path file : List.of(jar, script, link)) {
      assertThrows(IOException.class, () -> InputFiles.checkIsNone(file.toFile()));
    }
  }
}
