package dev.offload.internal.report;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Log;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Which of a site's calls {@code gpu.verify} runs on both sides, and what it says of them. */
public final class VerifiedSite {
  public static final String NO_ROOM = "there is no room for a copy of what it writes";

  /** By names, so that it keeps no class loaded. */
  private static final Map<List<String>, VerifiedSite> ALL = new ConcurrentHashMap<>();

  private enum Finding {
    AGREEMENT,
    DOUBT,
    DIFFERENCE,
    NOT_COMPARABLE
  }

  private final String subject;
  private final AtomicLong calls = new AtomicLong();
  private final Set<Finding> logged = ConcurrentHashMap.newKeySet();

  private VerifiedSite(String subject) {
    this.subject = subject;
  }

  /** That of the thread's present call. The function tells apart the calls at one line. */
  public static VerifiedSite of(Operation operation, @Nullable Object function) {
    String subject = "gpu.verify: " + operation.label + " at " + CallSite.find();
    String code = function == null ? "" : function.getClass().getName();
    return ALL.computeIfAbsent(List.of(subject, code), key -> new VerifiedSite(subject));
  }

  /** Calls 1, 2, 4 and so on are; and all that follow a mismatch, so that none gives its result. */
  public boolean isDue() {
    return Long.bitCount(calls.get() + 1) == 1 || logged.contains(Finding.DIFFERENCE);
  }

  public void countCall() {
    calls.incrementAndGet();
  }

  public void noteNotComparable(String why) {
    if (logged.add(Finding.NOT_COMPARABLE)) {
      Log.info(subject + " cannot be compared, since " + why);
    }
  }

  /** Returns the reason for a call that both sides have run, and gives {@code call} its detail. */
  public Reason conclude(@Nullable String difference, Call call) {
    Reason reason = difference == null ? Reason.VERIFIED : Reason.MISMATCH;
    call.problem = difference;
    if (!logged.add(difference == null ? Finding.AGREEMENT : Finding.DIFFERENCE)) {
      return reason;
    } else if (difference == null) {
      Log.info(subject + " gave the same on both sides");
    } else {
      Log.warn(subject + " differs: " + difference);
    }
    return reason;
  }

  /** The same for a difference that a correct program may show. */
  public Reason concludeInDoubt(String difference, Call call) {
    call.problem = "the sides differ, perhaps " + difference;
    if (logged.add(Finding.DOUBT)) {
      Log.warn(subject + " differs, perhaps " + difference);
    }
    return Reason.VERIFIED;
  }
}
