/** As a `ref`, focuses an element when it appears. */
export const focusOnce = (element: HTMLElement | null): void => element?.focus();

/** Whether the last thing that the person did was to move the focus with the keyboard. */
let hasMovedFocus = false;

export function watchFocusMoves(): void {
  function record(event: Event): void {
    hasMovedFocus = event instanceof KeyboardEvent && ["Escape", "Tab"].includes(event.key);
  }
  addEventListener("keydown", record, { capture: true });
  addEventListener("pointerdown", record, { capture: true });
}

/**
 * Like `focusOnce`, for an element that may appear late. It leaves the focus alone if the person has
 * just moved it or is in another field, because their next key is not meant for this element.
 */
export function focusIfIdle(element: HTMLElement | null): void {
  if (!hasMovedFocus && !focusedField()) element?.focus();
}

export const focusedField = (): HTMLElement | null =>
  document.querySelector(":is(input, textarea, select):focus");

export const focusSearch = (): void =>
  document.querySelector<HTMLElement>("[data-search]")?.focus();

export function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current < 0 ? 0 : current + step]?.focus();
}
