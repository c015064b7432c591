/**
 * A mix gives the odds from which a seed draws its config, its people and its model's replies. No
 * one mix reaches everything: under `general`, a chat seldom lasts until an edit meets a compaction.
 */
export const MIXES = {
  general: {
    sessionKinds: ["task", "chat"],
    agents: ["clerk", "flow"],
    /** The chance that a config has limits, which end turns early, is multiplied by this. */
    limitsWeight: 1,
    smallPromptChance: 0.3,
    /** This is the chance that the model ends its turn, and calls no tool. */
    answerChance: 0.35,
    /** A user's messages and edits are listed this many times among what people might do next. */
    speechWeight: 1,
  },
  chats: {
    sessionKinds: ["chat"],
    agents: ["clerk", "clerk", "clerk", "flow"],
    limitsWeight: 0.2,
    smallPromptChance: 1,
    answerChance: 0.6,
    speechWeight: 8,
  },
  // The promises know nothing of these features, so this mix serves only to compare two commits.
  features: {
    sessionKinds: ["task", "chat"],
    agents: ["clerk", "clerk", "flow"],
    limitsWeight: 0.5,
    smallPromptChance: 0.3,
    answerChance: 0.4,
    speechWeight: 2,
    hasFeatures: true,
  },
};
