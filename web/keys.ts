/** The code that a key has while an input method handles it. */
const INPUT_METHOD = 229;

/** Whether an input method has the key, as when Enter picks a word. Safari says so only by `keyCode`. */
export const isComposing = (event: KeyboardEvent): boolean =>
  event.isComposing || event.keyCode === INPUT_METHOD;

export const isSendKey = (event: KeyboardEvent): boolean =>
  event.key === "Enter" && !event.shiftKey && !isComposing(event);
