// A customer's message names one or two wishes. The scripted model reads those words, and makes their
// calls in order before it answers.

export interface Wish {
  word: string;
  weight: number;
  /** Customers wish for it only where this feature is on. */
  needs?: string;
  calls?: (about: { order: string; said: string }) => [tool: string, args: object][];
}

export const WISHES: Wish[] = [
  { word: "news", weight: 3 },
  { word: "parcel", weight: 2, calls: ({ order }) => [["find_order", { order }]] },
  { word: "credit", weight: 1, calls: ({ order }) => [["credit", { order, amount: 5 }]] },
  {
    word: "refund",
    weight: 5,
    needs: "staff approvals",
    calls: ({ order }) => [["refund", { order, amount: 80 }]],
  },
  {
    word: "payment",
    weight: 4,
    needs: "user approvals",
    calls: ({ order }) => [["pay", { order, amount: 30 }]],
  },
  {
    word: "twice",
    weight: 2,
    needs: "repeats",
    calls: ({ order }) => [
      ["credit", { order, amount: 5 }],
      ["credit", { amount: 5, order }],
    ],
  },
  {
    word: "guess",
    weight: 1,
    needs: "grounding",
    calls: () => [["credit", { order: "made-up-1", amount: 5 }]],
  },
  {
    word: "person",
    weight: 2,
    needs: "hand-off",
    calls: () => [["hand_off", { reason: "Asked." }]],
  },
  {
    word: "vague",
    weight: 2,
    needs: "ask_user",
    calls: () => [["ask_user", { question: "Which one?", choices: ["This", "That"] }]],
  },
  {
    word: "preference",
    weight: 2,
    needs: "user memory",
    calls: ({ said }) => [["remember", { fact: `Likes ${said.replace("said", "fact")}.` }]],
  },
  {
    word: "policy",
    weight: 2,
    needs: "knowledge",
    calls: ({ order }) => [["help", { query: `returns ${order}` }]],
  },
  {
    word: "booking",
    weight: 3,
    needs: "graphs as tools",
    calls: ({ order }) => [["booking", { input: order }]],
  },
  { word: "trolley", weight: 2, needs: "client tools", calls: () => [["read_cart", {}]] },
  {
    word: "basket",
    weight: 2,
    needs: "client tools",
    calls: ({ order }) => [["add_to_cart", { order }]],
  },
  { word: "rude", weight: 1.5, needs: "guards by rule" },
  { word: "weather", weight: 1.5, needs: "guards by model" },
];
