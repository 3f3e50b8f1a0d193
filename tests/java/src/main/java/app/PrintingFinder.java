package app;

/** Stands for a logging library's bridge, and ends the JVM with the first logger's name. */
public final class PrintingFinder extends System.LoggerFinder {
  @Override
  public System.Logger getLogger(String name, Module module) {
    System.out.println("logger " + name);
    Runtime.getRuntime().halt(0);
    throw new AssertionError();
  }
}
