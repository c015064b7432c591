const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;

/**
 * The limits that layers share, or that keep a task within the platform's. `docs/limits.md` repeats
 * those that a user can meet.
 */
export const LIMITS = {
  /** A request is parsed in memory, and the objects of one isolate share 128 MB. */
  requestBytes: MIB,
  /** A request may be this large with its files. It reaches its task in one message between objects. */
  uploadBytes: 12 * MIB,
  /** An upload is copied several times on its way, so an isolate reads only this much of them at once. */
  uploadsAtOnceBytes: 16 * MIB,
  /** An upload may wait this long for its turn, and then has as long again to arrive. */
  uploadMs: 60 * SECOND,
  /** A photo from a phone fits, and its base64 fits a request. */
  fileBytes: 8 * MIB,
  messageFiles: 5,
  /** A page's context stays in the prompt with its message, and is paid for in each later round. */
  contextBytes: 8 * KIB,
  /** Files are kept in the task's own database, which its user could otherwise fill. */
  taskFileBytes: 64 * MIB,
  /** A prompt carries this much base64, since providers refuse much larger requests. */
  promptFileBytes: 12 * MIB,
  /** A message shows the latest so many cards, since a map may make thousands of calls. */
  messageCards: 20,
  cardBytes: 64 * KIB,
  /** A search by words takes longer as a knowledge base grows, and one object serves them all. */
  passages: 100_000,
  /** Browsers stop nesting at about this depth too, and the code that reads a page is recursive. */
  htmlDepth: 256,
  /** A merged cell is repeated in each place that it covers, so a small table could fill the memory. */
  tableChars: 2_000_000,
  /** Each message of a client's history may cost a call to a guard's model, so only the latest are kept. */
  guardedHistory: 40,
  /** Once the visitors' budget is spent, so many more of their tasks may begin that day, for staff to see. */
  unpaidTasks: 100,
  /** From then on, each visitor's task may take so much more that day. */
  unpaidTaskBytes: 64 * KIB,
  /** What is remembered of a user stands in each of their prompts. */
  userFacts: 100,
  userFactChars: 500,
  /** Code that walks a value is recursive, so depth is bounded wherever values enter. */
  jsonDepth: 64,
  /**
   * This many alias expansions can share settings between entries, but cannot blow a document up.
   */
  yamlAliases: 100,
  /**
   * The aliases in a document are bounded too, since resolving each searches all earlier anchors.
   */
  yamlAliasesInAll: 1000,
  /** One attempt may bring back this much. It is bounded for the same reason as `requestBytes`. */
  responseBytes: 8 * MIB,
  /** A node may produce this much, which is room to join two full responses. */
  valueBytes: 16 * MIB,
  /** Each queued message is a turn that someone pays for. */
  queuedMessages: 100,
  /** The messages of errors and asks are stored inside events, which must stay small. */
  messageBytes: 8 * KIB,
  /** Such a message quotes this much of a text from outside, such as a provider's error. */
  quoteBytes: 2000,
  /** Checking a graph costs the square of its size. */
  graphNodes: 500,
  /** Only this many of a config's issues suggest a name, since each compares every known name. */
  suggestions: 50,
  /** One check reports this many cycles at most, since each may be as long as the config. */
  reportedCycles: 20,
  /** Nesting is bounded because each event is charged to every run above it. */
  subgraphDepth: 16,
  /** A `map` holds its list, and a reference to each result, in memory. */
  mapItems: 10_000,

  /** A larger value is stored once, beside the journal, however many events mention it. */
  inlineValueBytes: 512,
  /**
   * A database row holds about this many UTF-16 units. At 3 bytes each, that is far below
   * Cloudflare's 2 MB.
   */
  rowChars: 128 * KIB,
  /** A task keeps this much of its stored values parsed in memory. */
  valueCacheBytes: 2 * MIB,
  /** A task stores a snapshot only after this many events, since fewer are folded in no time. */
  snapshotEvents: 64,
  /** A list holds many tasks or asks, so a larger value in it is excerpted. */
  listedValueBytes: 8 * KIB,
  /** An answer between objects may be 32 MiB, at 2 bytes a character. A larger value is excerpted. */
  shownValueBytes: 15 * MIB,
  /** A page of events, messages, runs or tasks ends at this size, and then says that there are more. */
  pageBytes: 12 * MIB,
  /**
   * One task's asks may take this much of a listing, whose page can hold 200 tasks. Asks beyond it
   * are listed as earlier ones close.
   */
  listedAskBytes: 100 * KIB,
  /** A fork travels between objects in one message, which may be 32 MiB at 2 bytes a character. */
  forkChars: 12 * MIB,

  /** Cloudflare lets six connections await headers. One is left for gates and the outbox. */
  concurrentCalls: 5,
  /** An attempt that begins at the end of a slice still ends within an alarm's 15 minutes. */
  attemptMs: 10 * MINUTE,
  sliceMs: 4 * MINUTE,
  /** An invocation gets 10,000 subrequests, and a call may need several. */
  sliceCalls: 500,
  /** Bounds the CPU time of an alarm, where the clock stands still between I/O. */
  sliceEvents: 5000,
  /**
   * A turn fails after this many slices in a row have died with no result. A deploy kills one
   * slice, so a few are allowed.
   */
  crashes: 5,

  firstRetryMs: SECOND / 2,
  longestBackoffMs: 5 * MINUTE,
  /** A service that asks for a longer wait is tried again after a day. */
  longestRetryAfterMs: 24 * 60 * MINUTE,
  /** A model that is left fewer output tokens than this cannot say anything of use. */
  leastOutputTokens: 64,
  /** The cap on the reply to a side call, which is enough for a title or some tags. */
  sideCallTokens: 1024,
  /**
   * A reply is capped at `outputTokens` where the config sets no cap. For a model that needs room
   * to think, the cap is raised as far as `mostOutputTokens`.
   */
  outputTokens: 4096,
  mostOutputTokens: 64_000,
  /**
   * A model with no fallback waits out throttling for this long, since providers count their limits
   * by the minute.
   */
  throttledMs: 65 * SECOND,
  /** An approval for a user ends after this long, so that a stray "yes" weeks later pays nothing. */
  userApprovalMs: 24 * 60 * MINUTE,
  /** An agent meets a limit once this many of its answers have been rejected. */
  rejections: 3,

  /** A lease that is not renewed, as after a crash, is free again after this long. */
  leaseMs: 30 * SECOND,
  /** A lease that is granted to a sleeping task is kept this long, since an alarm may be a minute late. */
  unclaimedLeaseMs: 90 * SECOND,
  /** A task that waits in a gate's queue asks its gate again this often, in case the gate failed to wake it. */
  lineCheckMs: 5 * MINUTE,
  /** A call between a task and a gate is given up after this long. */
  gateCallMs: 20 * SECOND,
  /** If the Tenant takes longer than this to give the config, the cached config is used. */
  configWaitMs: 2 * SECOND,
  /** An isolate with no config waits longer before it takes the standby's, since a deploy may be migrating the Tenant. */
  firstConfigWaitMs: 10 * SECOND,
  /** An object stays awake for its outbox's deliveries, so each must end. */
  deliveryMs: 10 * SECOND,
  longestRedeliveryMs: 60 * MINUTE,
  /** A webhook or a trace is tried this often. With the back-off, that takes about three days. */
  deliveryAttempts: 85,
  /** The Tenant sweeps this often, and takes a task's alarm for lost once it is this late. */
  sweepMs: 5 * MINUTE,
  /**
   * An isolate caches the current config and the users' restrictions for this long. An open stream looks
   * at those every `streamCheckMs`, so a change holds everywhere within five seconds.
   */
  configCacheMs: 3 * SECOND,
  streamCheckMs: SECOND,
  /** Each event is prepared and sent once for every socket of its task. */
  sockets: 100,
  /** A socket token ends up in logs, so it lasts only as long as a slow client needs to connect. */
  socketTokenMs: 60 * SECOND,
  /** Proxies drop a stream that is silent for long. */
  keepAliveMs: 15 * SECOND,
  /** A client's disconnect may never reach the object, so each stream ends by itself. */
  streamMs: 30 * MINUTE,
  /** A judge is asked at each call, so a long conversation is shortened to about this for it. */
  judgePromptBytes: 100_000,
  /** A rule may loop over `range(n)`, where a model may have chosen `n`. */
  rangeItems: 10_000,
} as const;
