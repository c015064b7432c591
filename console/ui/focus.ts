/** As a `ref`, focuses an element when it appears. */
export const focusOnce = (element: HTMLElement | null): void => element?.focus();

export const focusSearch = (): void =>
  document.querySelector<HTMLElement>("[data-search]")?.focus();

export function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current < 0 ? 0 : current + step]?.focus();
}
