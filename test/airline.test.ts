// Each rule of examples/airline, on made-up records.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { call, clerk, expect, test, user } from "./support/index.ts";

const example = parse(readFileSync("examples/airline/troika.yaml", "utf8"));

const leg = (flight_number, origin, destination, date = "2024-06-01") => ({
  flight_number,
  origin,
  destination,
  date,
});
const [OUT, BACK] = [leg("T1", "OSL", "LIS"), leg("T2", "LIS", "OSL", "2024-06-08")];
const [LATER, TO_ROME, FROM_ROME] = [
  leg("T3", "OSL", "LIS"),
  leg("T4", "OSL", "FCO"),
  leg("T5", "FCO", "LIS"),
];
const [HOME_FROM_ROME, GONE] = [leg("T6", "FCO", "OSL"), leg("T7", "OSL", "LIS")];
const people = (count) =>
  Array.from({ length: count }, (_, n) => ({
    first_name: `Kim ${n}`,
    last_name: "Berg",
    dob: "1990-01-01",
  }));

const CARDS = ["credit_card_a", "credit_card_b", "certificate_a", "certificate_b"];
const GIFTS = ["a", "b", "c", "d"].map((letter) => `gift_card_${letter}`);
const RESERVATION = {
  reservation_id: "R1",
  user_id: "kim",
  origin: "OSL",
  destination: "LIS",
  flight_type: "one_way",
  cabin: "economy",
  flights: [OUT],
  passengers: people(2),
  created_at: "2024-05-01T09:00:00",
  total_baggages: 1,
  nonfree_baggages: 0,
  insurance: "no",
};
const offer = ({ date, ...flight }, status = "available") => ({
  ...flight,
  status,
  prices: { basic_economy: 60, economy: 100, business: 300 },
});

// A step is a call, with what the airline answers if the call reaches it.
const profile = (membership = "regular") => [
  "get_user_details",
  { user_id: "kim" },
  { membership, payment_methods: Object.fromEntries([...CARDS, ...GIFTS].map((id) => [id, {}])) },
];
const found = (changes) => [
  "get_reservation_details",
  { reservation_id: "R1" },
  { ...RESERVATION, ...changes },
];
const DAY = { origin: "OSL", destination: "LIS", date: "2024-06-01" };
const search = (...offers) => ["search_direct_flight", DAY, offers];
const SEARCH = search(
  ...[OUT, LATER, TO_ROME, FROM_ROME, HOME_FROM_ROME].map((flight) => offer(flight)),
  offer(GONE, "flying"),
);
const paying = (...ids) => ({
  payment_methods: ids.map((payment_id) => ({ payment_id, amount: 200 / ids.length })),
});
const costing = (amount) => ({ payment_methods: [{ payment_id: "credit_card_a", amount }] });
const book = (changes) => {
  const { reservation_id, created_at, ...trip } = RESERVATION;
  const made = { ...RESERVATION, created_at: "2024-05-15T15:00:00" };
  return ["book_reservation", { ...trip, ...costing(200), ...changes }, made];
};
const change = (tool, args, changes) => [
  tool,
  { reservation_id: "R1", ...args },
  { ...RESERVATION, ...changes },
];
const CARD = { payment_id: "credit_card_a" };
const fly = (flights, more) =>
  change("update_reservation_flights", { cabin: "economy", flights, ...CARD, ...more });
const bags = (total_baggages, nonfree_baggages) => {
  const counts = { total_baggages, nonfree_baggages };
  return change("update_reservation_baggages", { ...counts, ...CARD }, counts);
};
const seat = (count) => change("update_reservation_passengers", { passengers: people(count) });
const CANCEL = change("cancel_reservation", {}, { status: "cancelled", insurance: "yes" });
const certificate = (amount) => [
  "send_certificate",
  { user_id: "kim", amount },
  "Sent certificate_new now.",
];

const ROUND_TRIP = found({ flight_type: "round_trip", flights: [OUT, BACK] });
const INSURED = found({ insurance: "yes" });
const BASIC = found({ cabin: "basic_economy" });
const YESTERDAY = { ...OUT, date: "2024-05-14" };

/** Each has the words of a rule's message, and steps of which that rule refuses the last. */
const BREACHES = [
  ["only for the customer", [book({ user_id: "lee" })]],
  ["five passengers", [book({ passengers: people(6) })]],
  ["one cabin", [book({ flights: [{ ...OUT, cabin: "business" }] })]],
  ["only while it is on sale", [SEARCH, book({ flights: [GONE] })]],
  ["only while it is on sale", [book({ flights: [YESTERDAY] })]],
  ["one certificate", [book(paying("certificate_a", "certificate_b"))]],
  ["one credit card", [book(paying("credit_card_a", "credit_card_b"))]],
  ["three gift cards", [book(paying(...GIFTS))]],
  ["Pay only with methods", [profile(), book(paying("gift_card_z"))]],
  ["beyond the free ones", [profile(), book({ total_baggages: 3 })]],
  ["beyond the free ones", [profile("gold"), book({ total_baggages: 3, nonfree_baggages: 1 })]],
  ["beyond the free ones", [book({ total_baggages: 7 })]],
  ["must add up", [SEARCH, book({ insurance: "yes" })]],
  ["Look the reservation up", [fly([LATER])]],
  ["another customer", [found({ user_id: "lee" }), seat(2)]],
  ["has been cancelled", [INSURED, CANCEL, bags(2, 0)]],
  ["the flights cannot", [BASIC, fly([LATER])]],
  ["the flights cannot", [found(), fly([OUT], { cabin: "basic_economy" }), fly([LATER])]],
  ["new flight must be on sale", [found(), SEARCH, fly([GONE])]],
  ["start at the same", [found(), SEARCH, fly([FROM_ROME])]],
  ["end at the same", [ROUND_TRIP, fly([OUT])]],
  ["same destination", [ROUND_TRIP, SEARCH, fly([TO_ROME, HOME_FROM_ROME])]],
  ["the one before it lands", [found(), SEARCH, fly([TO_ROME, LATER])]],
  ["a credit card or a gift card", [found(), fly([LATER], { payment_id: "certificate_a" })]],
  ["card is not saved", [profile(), found(), fly([LATER], { payment_id: "gift_card_z" })]],
  ["cannot be taken off", [found(), bags(2, 0), bags(1, 0)]],
  ["beyond the free ones", [profile(), found(), bags(3, 0)]],
  ["passengers is fixed", [found(), seat(1)]],
  ["has been flown", [found({ cabin: "business", flights: [YESTERDAY, BACK] }), CANCEL]],
  ["needs insurance", [found({ created_at: "2024-05-14T14:59:00" }), CANCEL]],
  ["the complaint is about", [profile("gold"), certificate(200)]],
  ["silver and gold members", [profile(), found(), certificate(200)]],
  ["$100 a passenger", [INSURED, certificate(300)]],
  ["only after the reservation", [INSURED, certificate(100)]],
  ["has had its certificate", [INSURED, certificate(200), certificate(200)]],
];

const ALLOWED = {
  "a booking with insurance and a paid bag": [
    profile(),
    SEARCH,
    book({ insurance: "yes", total_baggages: 3, nonfree_baggages: 1, ...costing(310) }),
  ],
  "a booking of two connecting flights": [
    ["search_onestop_flight", DAY, [[TO_ROME, FROM_ROME].map((f) => ({ ...f, ...offer(f) }))]],
    book({ flights: [TO_ROME, FROM_ROME], ...costing(400) }),
  ],
  "a booking with no look-up": [book({ total_baggages: 6, ...costing(123) })],
  "as many methods as may be mixed": [
    profile(),
    book(paying("certificate_a", "credit_card_a", ...GIFTS.slice(1))),
  ],
  "a certificate that is newer than the profile": [
    profile("silver"),
    found(),
    certificate(200),
    book(paying("certificate_new")),
  ],
  "a new route to the same place": [found(), SEARCH, fly([TO_ROME, FROM_ROME])],
  "a new way out, with the same way back": [ROUND_TRIP, SEARCH, fly([LATER, BACK])],
  "an upgrade, and then other flights": [BASIC, fly([OUT]), fly([LATER])],
  "the free bags of a new cabin": [
    profile(),
    found(),
    fly([OUT], { cabin: "business" }),
    bags(4, 0),
  ],
  "one more bag, after bags that were free": [profile(), found({ total_baggages: 4 }), bags(5, 1)],
  "other passengers": [found(), seat(2)],
  "cancelling what was just booked": [book(), CANCEL],
  "cancelling after 24 hours exactly": [found({ created_at: "2024-05-14T15:00:00" }), CANCEL],
  "cancelling after an upgrade to business": [BASIC, fly([OUT], { cabin: "business" }), CANCEL],
  "cancelling what the airline cancelled": [found(), search(offer(OUT, "cancelled")), CANCEL],
  "a certificate for a delay, after cancelling": [INSURED, CANCEL, certificate(100)],
  "a certificate for a delay, after a change": [
    profile("gold"),
    found(),
    fly([LATER]),
    certificate(100),
  ],
};

/** Makes the calls under the example's rules, and gives what the model was told of each that was refused. */
async function refusalsOf(steps, rig) {
  const main = rig.model([...steps.map(([tool, args]) => call(tool, args)), "Done."]);
  const answer = () => Response.json(steps[main.requests.length - 1][2]);
  const tools = Object.entries(example.tools).map(([name, { http, judge, ...tool }]) => [
    name,
    rig.service(answer, { effect: "write", ...tool, approval: "none", repeatable: true }),
  ]);
  rig.configure({ define: example.define, ...clerk(main, Object.fromEntries(tools)) });
  const task = await rig.run("clerk", "Hello.", user("kim"));
  return (await task.events("tool.finished")).map(({ reason }) => reason?.message);
}

test("the example is a valid config", ({ rig }) => {
  expect(rig.issuesIn(example)).toEqual([]);
});

test.for(BREACHES)("a call is refused with: %s", async ([words, steps], { rig }) => {
  const wanted = steps.map(() => undefined).with(-1, expect.stringContaining(words));
  expect(await refusalsOf(steps, rig)).toEqual(wanted);
});

test.for(Object.entries(ALLOWED))("the rules allow %s", async ([, steps], { rig }) => {
  expect(await refusalsOf(steps, rig)).toEqual(steps.map(() => undefined));
});

test("every rule has a breach above", () => {
  const rules = Object.values(example.tools).flatMap(({ require = [] }) => require);
  const untried = rules.filter(
    ({ message }) => !BREACHES.some(([words]) => message.includes(words)),
  );
  expect(untried).toEqual([]);
});
