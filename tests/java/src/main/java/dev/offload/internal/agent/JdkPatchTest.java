package dev.offload.internal.agent;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.offload.internal.config.UnknownJdkException;
import org.junit.jupiter.api.Test;

class JdkPatchTest {
  @Test
  void aLaterJdkIsUnknown() throws Exception {
    JdkPatch.checkVersion(25);
    assertThrows(UnknownJdkException.class, () -> JdkPatch.checkVersion(26));
  }
}
