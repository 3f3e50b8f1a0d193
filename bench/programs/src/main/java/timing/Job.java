package timing;

/** Work whose input its constructor has made. Only {@link #run} is timed. */
public interface Job<R> {
  R run() throws Exception;

  /** Equal in every run that is correct, whatever the order of its threads. */
  default String checksum(R result) {
    return result.toString();
  }
}
