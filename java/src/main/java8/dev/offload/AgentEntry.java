package dev.offload;

import dev.offload.internal.agent.Agent;
import java.lang.instrument.Instrumentation;

/**
 * Where {@code -javaagent} enters. A JVM aborts if {@code premain} throws or cannot be loaded, and
 * {@code JAVA_TOOL_OPTIONS} reaches old JVMs too, so this file is compiled for Java 8.
 */
final class AgentEntry {
  private AgentEntry() {}

  /** On the module path the JVM needs a public class. Nesting it here keeps it out of the API. */
  public static final class Premain {
    private Premain() {}

    public static void premain(String options, Instrumentation instrumentation) {
      try {
        Agent.start(instrumentation);
      } catch (UnsupportedClassVersionError e) {
        stepAside("it needs JDK 17 or later, and this is " + System.getProperty("java.version"));
      } catch (Throwable e) {
        stepAside(e.toString());
      }
    }

    private static void stepAside(String cause) {
      System.err.println("offload: the agent is off: " + cause);
    }
  }
}
