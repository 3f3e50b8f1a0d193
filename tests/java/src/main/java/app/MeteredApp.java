package app;

import dev.offload.GpuArrays;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** Makes one call, and prints the count that JMX shows. */
public final class MeteredApp {
  private MeteredApp() {}

  public static void main(String[] args) throws Exception {
    GpuArrays.sort(new int[10]);
    awaitRegistration();
    ObjectName name = new ObjectName("dev.offload:type=Gpu");
    System.out.println(ManagementFactory.getPlatformMBeanServer().getAttribute(name, "CpuCalls"));
  }

  public static void awaitRegistration() throws InterruptedException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("offload-jmx")) {
        thread.join();
      }
    }
  }
}
