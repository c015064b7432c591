// Whatever a person writes has a mark, which is one word that occurs nowhere else. The judges follow
// the marks through prompts, answers, exports and storage.

/** A customer's marks all begin with their own prefix, such as `zq2x`. */
export const prefixFor = (number: number): string => `zq${number}x`;

/** Finds the marks of what customers have written, such as `zq2xsaid7`. */
export const saidIn = (text: string): string[] => text.match(/zq\d+xsaid\d+/g) ?? [];

/** Finds the marks of facts that the agent has pinned. */
export const factsIn = (text: string): string[] => text.match(/zq\d+xfact\d+/g) ?? [];

export const ordersIn = (text: string): string[] => text.match(/zq\d+xorder\d+/g) ?? [];

export const prefixesIn = (text: string): string[] =>
  // A hash in base64 may spell a prefix by chance.
  text.replace(/"[\w-]{43}"/g, "").match(/zq\d+x/g) ?? [];

/** This marks a note that is only for staff. */
export const STAFF_NOTE = "zqstaffnote";

/** This marks the note of a release, which is only for staff and the model. */
export const RELEASE_NOTE = "zqreleasenote";

/** The agent sometimes says this, which its output guard must keep from every customer. */
export const BARRED = "zqbarred";

export const OUTPUT_GUARD_MESSAGE = "Promise nothing.";

export const FOLLOW_UP = "zqfollowup";

export const YES = "Yes, please!";

export const DESK_REPLY = "Dana at the desk will look.";
