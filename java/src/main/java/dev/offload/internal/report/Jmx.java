package dev.offload.internal.report;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Threads;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.ProgramLogging;
import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/**
 * Registers {@link Metrics} from a thread of its own. Starting the platform's MBean server is slow,
 * and settles the LogManager and the MBeanServerBuilder, which {@code main} may yet choose. So this
 * waits until the application has started a server or made a call; under the agent, where it may
 * know nothing of that call, also until it has settled its logging.
 */
public final class Jmx implements Runnable {
  private static final String NAME = "dev.offload:type=Gpu";

  /** Spares short programs, and those that make a call early in setting themselves up. */
  private static final long PAUSE_MILLIS = 500;

  private Jmx() {}

  public static void registerLater() {
    try {
      Threads.newDaemon(new Jmx(), "offload-jmx").start();
    } catch (OutOfMemoryError | SecurityException e) {
      giveUp(e.toString());
    }
  }

  @Override
  public void run() {
    try {
      do {
        Thread.sleep(PAUSE_MILLIS);
        Call.ofThisThread().inProgress = true; // Keeps JMX's own sorts from the agent's hook.
      } while (!mayStartServer() && (ProgramLogging.startsEarly() || !Server.anyStarted()));
      Server.register();
    } catch (NoClassDefFoundError e) {
      giveUp("this runtime lacks the module java.management; add it with --add-modules");
    } catch (Exception e) {
      giveUp(e.toString());
    }
  }

  private static boolean mayStartServer() {
    return (Engine.loaded() || Metrics.INSTANCE.getCpuCalls() > 0)
        && (!Log.isUnderAgent() || ProgramLogging.isSettled());
  }

  private static void giveUp(String cause) {
    Log.warnWithoutLogger("gpu.jmx is ignored: " + cause);
  }

  /** A class of its own, since it cannot be linked without java.management. */
  private static final class Server {
    static boolean anyStarted() {
      return !MBeanServerFactory.findMBeanServer(null).isEmpty();
    }

    /** Several class loaders may each hold the jar. */
    static void register() throws JMException {
      for (int copy = 1; ; copy++) {
        try {
          ObjectName name = new ObjectName(copy == 1 ? NAME : NAME + ",copy=" + copy);
          ManagementFactory.getPlatformMBeanServer().registerMBean(Metrics.INSTANCE, name);
          return;
        } catch (InstanceAlreadyExistsException taken) {
          // On to the next name.
        }
      }
    }
  }
}
