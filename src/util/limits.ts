const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** The limits that layers share, or that keep a task within the platform's. `docs/limits.md` repeats those that a user can meet. */
export const LIMITS = {
  /** A request is parsed in memory, and the objects of one isolate share 128 MB. */
  requestBytes: MIB,
  /** Everything that walks a value recurses, so depth is bounded where values enter. */
  jsonDepth: 64,
  /** Enough to share settings between entries, too few for a document to multiply itself. */
  yamlAliases: 100,
  /** Resolving an alias searches all the anchors before it. */
  yamlAliasesInAll: 1000,
  /** What one attempt may bring back, for the same reason as `requestBytes`. */
  responseBytes: 8 * MIB,
  /** What a node may produce: room to join two full responses. */
  valueBytes: 16 * MIB,
  /** Each queued message is a turn that someone pays for. */
  queuedMessages: 100,
  /** Messages of errors and asks stand in events, which must stay small. */
  messageBytes: 8 * KIB,
  /** Text from outside, such as a provider's error, where one of those messages quotes it. */
  quoteBytes: 2000,
  /** Checking a graph costs the square of its size. */
  graphNodes: 500,
  /** Issues of a config that may suggest a name. Each suggestion looks at every known one. */
  suggestions: 50,
  /** Cycles that one check reports. Each may be as long as the config. */
  reportedCycles: 20,
  /** Each event is charged to every run above it. */
  subgraphDepth: 16,
  /** A `map` holds its list, and a reference to each result, in memory. */
  mapItems: 10_000,

  /** A larger value is stored once, beside the journal, however many events mention it. */
  inlineValueBytes: 512,
  /** UTF-16 units in a row. At 3 bytes each, far below Cloudflare's 2 MB. */
  rowChars: 128 * KIB,
  /** Stored values that a task keeps parsed in memory. */
  valueCacheBytes: 2 * MIB,
  /** The size of one page of events or messages, which then says that there are more. */
  pageBytes: 12 * MIB,
  /** Of one task in a page of 200. Asks beyond it are listed as earlier ones close. */
  listedAskBytes: 100 * KIB,
  /** A fork travels between objects in one message, which may be 32 MiB at 2 bytes a character. */
  forkChars: 12 * MIB,

  /** Cloudflare lets six connections await headers. One is left for gates and the outbox. */
  concurrentCalls: 5,
  /** With `sliceMs`, this keeps an alarm under Cloudflare's 15 minutes. */
  attemptMs: 10 * MINUTE,
  sliceMs: 4 * MINUTE,
  /** An invocation gets 10,000 subrequests, and a call may need several. */
  sliceCalls: 500,
  /** Bounds the CPU time of an alarm, where the clock stands still between I/O. */
  sliceEvents: 5000,
  /** Slices in a row that died with no result. A deploy costs one, so a few are allowed. */
  crashes: 5,

  firstRetryMs: SECOND / 2,
  longestBackoffMs: 5 * MINUTE,
  /** A service that asks for a longer wait is tried again after a day. */
  longestRetryAfterMs: 24 * 60 * MINUTE,
  /** A model that is left fewer output tokens than this cannot say anything of use. */
  leastOutputTokens: 64,
  /** The cap on a reply where the config sets none, and how far it is raised for thinking. */
  outputTokens: 4096,
  mostOutputTokens: 64_000,
  /** How long throttling is waited out with no fallback. Providers count their limits by the minute. */
  throttledMs: 65 * SECOND,
  /** Reads that `task.calls` shows. Writes are all kept. */
  rememberedReads: 200,
  /** Answers that the evaluator may send back before that is a limit. */
  rejections: 3,

  /** A lease that is not renewed, as after a crash, is free again after this long. */
  leaseMs: 30 * SECOND,
  /** How long a gate holds a request before it says to ask again. */
  gateWaitMs: 10 * SECOND,
  /** A Tenant that is slower than this is passed over for the config that is already known. */
  configWaitMs: 2 * SECOND,
  /** A slice waits for its couriers, so one that never came back would keep its object awake. */
  deliveryMs: 10 * SECOND,
  longestRedeliveryMs: 60 * MINUTE,
  /** For a webhook or a trace. With the back-off, that is about three days. */
  deliveryAttempts: 85,
  /** How often the Tenant sweeps, and how late an alarm must be to be taken for lost. */
  sweepMs: 5 * MINUTE,
  /** How stale another isolate's idea of the config may be. */
  configCacheMs: 5 * SECOND,
  /** Each event is prepared and sent once for every socket of its task. */
  sockets: 100,
  /** Proxies drop a stream that is silent for long. */
  keepAliveMs: 15 * SECOND,
  /** A client's disconnect may never reach the object, so each stream ends by itself. */
  streamMs: 30 * MINUTE,
} as const;
