// Counts the recorded airline conversations in which the rules on repeats and on undeclared arguments
// would have stepped in. Usage: node bench/repeats.ts FILE, with the same file as bench/tau.ts takes.
import { readFileSync } from "node:fs";
import { clerk, Rig } from "../src/testing/index.ts";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Usage: node bench/repeats.ts FILE");
  process.exit(2);
}
const { policy, conversations } = JSON.parse(readFileSync(file, "utf8"));

const having = (names, inner = {}) => ({
  type: "object",
  properties: { ...Object.fromEntries(names.split(" ").map((name) => [name, {}])), ...inner },
});
const listOf = (names) => ({ type: "array", items: having(names) });
const flights = listOf("flight_number date");

/** The recording has no schemas, so these give the names of the parameters of the tools that it calls. */
const PARAMETERS = {
  book_reservation: having(
    "user_id origin destination flight_type cabin total_baggages nonfree_baggages insurance",
    {
      flights,
      passengers: listOf("first_name last_name dob"),
      payment_methods: listOf("payment_id amount"),
    },
  ),
  calculate: having("expression"),
  cancel_reservation: having("reservation_id"),
  get_reservation_details: having("reservation_id"),
  get_user_details: having("user_id"),
  list_all_airports: { type: "object" },
  search_direct_flight: having("origin destination date"),
  search_onestop_flight: having("origin destination date"),
  send_certificate: having("user_id amount"),
  think: having("thought"),
  transfer_to_human_agents: having("summary"),
  update_reservation_baggages: having("reservation_id total_baggages nonfree_baggages payment_id"),
  update_reservation_flights: having("reservation_id cabin payment_id", { flights }),
};

const WRITES = /^(book|update|cancel|send|transfer)_/;
const NO_BRAKES = { rounds: 100, repeats: 100, staleRounds: 100, tokens: 1e8 };

/** Plays one conversation to its end, approving whatever is asked, and says what the rules did. */
async function play(messages, errorStatus) {
  const rig = new Rig();
  const replies = [...messages.keys()].filter((at) => messages[at].role === "assistant");
  let at;
  const main = rig.model((_request, n) => {
    at = replies[n];
    if (at === undefined) return "Goodbye.";
    const { content, tool_calls } = messages[at];
    const calls = (tool_calls ?? []).map(({ function: { name, arguments: args } }) => ({
      name,
      args,
    }));
    return { text: content, calls };
  });
  // Each recorded reply has one call at most, and its result comes next.
  const answer = () => {
    const { content } = messages[at + 1];
    return new Response(content, { status: content.startsWith("Error") ? errorStatus : 200 });
  };
  const tools = Object.entries(PARAMETERS).map(([name, parameters]) => {
    const effect = WRITES.test(name) ? "write" : "read";
    return [name, rig.service(answer, { description: name, parameters, effect, approval: "none" })];
  });
  const agent = { instructions: policy, limits: NO_BRAKES, context: { maxTokens: 100_000 } };
  rig.configure(clerk(main, Object.fromEntries(tools), agent));

  let task;
  for (const { content } of messages.slice(0, -1).filter(({ role }) => role === "user")) {
    task = await (task?.say(content) ?? rig.run("clerk", content));
    while (task.asks[0]?.repeats) await task.answer("approve");
    if (task.status !== "done") throw new Error(`A conversation ended as ${task.status}.`);
  }
  const sent = new Set((await task.events("tool.started")).map(({ callId }) => callId));
  const unsent = (await task.events("tool.finished")).filter(({ callId }) => !sent.has(callId));
  return {
    "a repeat is not sent": unsent.some(({ reason }) => reason?.code !== "schema"),
    "a repeat is asked about": (await task.events("ask.opened")).length > 0,
    "an undeclared argument is refused": unsent.some(({ reason }) => reason?.code === "schema"),
  };
}

// The airline reports a refusal as text, and only a failure's status tells Troika that nothing was done.
for (const errorStatus of [400, 200]) {
  const played = [];
  for (const { solved, messages } of conversations) {
    played.push({ solved, found: await play(messages, errorStatus) });
  }
  const share = (what, solved) => {
    const those = played.filter((each) => each.solved === solved);
    return `${those.filter(({ found }) => found[what]).length} of ${those.length}`;
  };
  const rows = Object.keys(played[0].found).map((what) => [
    what,
    { solved: share(what, true), unsolved: share(what, false) },
  ]);
  console.log(`With the airline's errors sent as ${errorStatus}:`);
  console.table(Object.fromEntries(rows));
}
