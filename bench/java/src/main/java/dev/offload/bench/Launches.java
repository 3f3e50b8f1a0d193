package dev.offload.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offload.GpuArrays;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.lang.instrument.Instrumentation;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * Runs a program in new JVMs, in turns: plain, with an empty agent, and with Offload's, also under
 * JMX and JFR. {@code -Dbaseline=JAR} adds the agent of another build, and {@code -Dsetups=REGEX}
 * keeps only the setups whose names match.
 */
final class Launches {
  private static final String QUIET_JFR = "-Xlog:jfr+startup=off";

  /** One launch: its time from start to exit, and what it printed. */
  record Result(double millis, String output) {}

  interface Figure {
    double of(Result result);
  }

  public static final class EmptyAgent {
    private EmptyAgent() {}

    public static void premain(String options, Instrumentation instrumentation) {}
  }

  private Launches() {}

  private static Map<String, List<String>> setups() throws IOException {
    String sort = "-Dgpu.enable=sort";
    String record = "-XX:StartFlightRecording";
    String offload = "-javaagent:" + jarOf(GpuArrays.class);
    Map<String, List<String>> setups = new LinkedHashMap<>();
    setups.put("plain", List.of());
    setups.put("empty agent", List.of("-javaagent:" + emptyAgent()));
    setups.put("offload off", List.of(offload, "-Dgpu.disable=all"));
    setups.put("offload", List.of(offload, sort));
    String baseline = System.getProperty("baseline");
    if (baseline != null) {
      setups.put("baseline", List.of("-javaagent:" + baseline, sort));
    }
    setups.put("offload all", List.of(offload, "-Dgpu.enable=all"));
    setups.put("offload jmx", List.of(offload, sort, "-Dgpu.jmx"));
    setups.put("plain jfr", List.of(record, QUIET_JFR));
    setups.put("offload jfr", List.of(offload, sort, record, QUIET_JFR));
    setups.keySet().removeIf(name -> !name.matches(System.getProperty("setups", ".*")));
    return setups;
  }

  /**
   * Hands over each launch, with the name of its setup.
   *
   * @param args the rounds, if any, and then the program's own
   */
  static void inTurns(
      Class<?> program, String[] args, int usualRounds, BiConsumer<String, Result> action)
      throws IOException, InterruptedException {
    int rounds = args.length == 0 ? usualRounds : Integer.parseInt(args[0]);
    Map<String, List<String>> setups = setups();
    for (int round = 0; round < rounds; round++) {
      for (Map.Entry<String, List<String>> setup : setups.entrySet()) {
        ProcessBuilder command = java(setup.getValue(), jarOf(program), program.getName());
        Stream.of(args).skip(1).forEach(command.command()::add);
        action.accept(setup.getKey(), launch(command));
      }
    }
  }

  /** Prints CSV with the spread of the figure over the rounds of {@link #inTurns}. */
  static void compare(Class<?> program, String[] args, int usualRounds, String unit, Figure figure)
      throws IOException, InterruptedException {
    Map<String, Samples> figures = new LinkedHashMap<>();
    inTurns(
        program,
        args,
        usualRounds,
        (setup, result) ->
            figures.computeIfAbsent(setup, unused -> new Samples()).add(figure.of(result)));
    System.out.printf("setup,median_%1$s,least_%1$s,most_%1$s%n", unit);
    figures.forEach(
        (name, samples) ->
            System.out.printf(
                Locale.ROOT,
                "%s,%.1f,%.1f,%.1f%n",
                name,
                samples.median(),
                samples.quantile(0),
                samples.quantile(1)));
  }

  static ProcessBuilder java(List<String> options, Path classPath, String mainClass) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", classPath.toString(), mainClass));
    return new ProcessBuilder(command);
  }

  static Result launch(ProcessBuilder command) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Process child = command.redirectError(Redirect.INHERIT).start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    if (child.waitFor() != 0) {
      throw new IllegalStateException(command.command() + " failed");
    }
    return new Result((double) (System.nanoTime() - start) / 1e6, output);
  }

  private static Path emptyAgent() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", EmptyAgent.class.getName());
    Path jar = Files.createTempFile("empty-agent", ".jar");
    jar.toFile().deleteOnExit();
    try (OutputStream out = Files.newOutputStream(jar)) {
      new JarOutputStream(out, manifest).close();
    }
    return jar;
  }

  static Path jarOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
