package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's discovery script, with a mock nvidia-smi. */
class FindGpusTest {
  private static final Path SCRIPT =
      Path.of(System.getProperty("offload.docs")).resolveSibling("spark/find-gpus");

  @TempDir Path folder;

  private String find(String modes, String listing, int exitCode) throws Exception {
    String mock =
        """
        #!/bin/sh
        case $* in
          -L) echo "$LISTING" ;;
          '--query-gpu=uuid,mig.mode.current --format=csv,noheader') echo "$MODES" ;;
          *) exit 2 ;;
        esac
        exit %d
        """;
    Path program = Files.writeString(folder.resolve("nvidia-smi"), mock.formatted(exitCode));
    assertTrue(program.toFile().setExecutable(true));
    return new ChildJvm()
        .env("PATH", folder + ":" + System.getenv("PATH"))
        .env("MODES", modes)
        .env("LISTING", listing)
        .expectingExit(exitCode)
        .execute(List.of("bash", SCRIPT.toString()));
  }

  @Test
  void migInstancesTakeThePlaceOfTheirCard() throws Exception {
    String modes =
        """
        GPU-a0, Enabled
        GPU-b0, [N/A]
        GPU-c0, Enabled
        GPU-d0, [Insufficient Permissions]
        GPU-e0, Disabled
        """;
    String listing =
        """
        GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-a0)
          MIG 3g.40gb     Device  0: (UUID: MIG-a1)
          MIG 1g.10gb     Device  1: (UUID: MIG-a2)
        GPU 1: Tesla T4 (UUID: GPU-b0)
        GPU 2: NVIDIA H100 80GB HBM3 (UUID: GPU-c0)
        GPU 3: NVIDIA H200 (UUID: GPU-d0)
          MIG 1g.18gb     Device  0: (UUID: MIG-d1)
        GPU 4: NVIDIA H200 (UUID: GPU-e0)
        """;
    assertEquals(
        """
        {"name": "gpu", "addresses": ["MIG-a1", "MIG-a2", "GPU-b0", "MIG-d1", "GPU-e0"]}
        """,
        find(modes, listing, 0));
  }

  @Test
  void aCardWithNoInstancesIsNoAddress() throws Exception {
    assertEquals(
        "{\"name\": \"gpu\", \"addresses\": []}\n",
        find("GPU-a0, Enabled", "GPU 0: NVIDIA H200 (UUID: GPU-a0)", 0));
  }

  @Test
  void itFailsWhenNvidiaSmiDoes() throws Exception {
    assertEquals("", find("No devices were found", "No devices found.", 6));
  }
}
