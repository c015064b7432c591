/** Troika's own words, for a config that has none. */
export const NOTICES = {
  waiting: "This needs a little longer. The reply will appear here.",
  closed: "Nobody is at the desk now. The reply will appear here.",
  stopped: "I had to stop before I could finish.",
  failed: "Sorry, I could not do that.",
  daily: "I have reached my limit for today, and can answer again tomorrow.",
  inbox: "A person will reply here.",
};

/** A user gets a task's notice with its code, and staff get only its text. */
export const textOfNotice = (notice: string | { text: string } | undefined): string | undefined =>
  typeof notice === "object" ? notice.text : notice;
