const NAME = "troika.theme";

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(NAME) ?? "";
}

/** Going back to the system's choice follows the system again. */
export function switchTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(NAME) === opposite) localStorage.removeItem(NAME);
  else localStorage.setItem(NAME, opposite);
  restoreTheme();
}
