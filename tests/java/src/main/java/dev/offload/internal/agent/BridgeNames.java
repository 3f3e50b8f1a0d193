package dev.offload.internal.agent;

/** What the agent puts into java.base, for tests in other packages. */
public final class BridgeNames {
  public static final String SORT = SortBridge.NAME.replace('/', '.');
  public static final String STREAM = StreamBridge.NAME.replace('/', '.');
  public static final String TOP_K = TopKBridge.NAME.replace('/', '.');
  public static final String HOOK = Bridges.HOOK;

  private BridgeNames() {}
}
