import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { signOut } from "../api/session.ts";
import { useWaiting } from "../desk/alerts.tsx";
import { useKeys } from "../hooks/use-keys.ts";
import { useMe } from "../hooks/use-me.ts";
import { homeOf, PAGES } from "../pages/index.ts";
import { focusedField, focusRow, focusSearch } from "../ui/focus.ts";
import { Empty } from "../ui/states.tsx";
import { RestoreBanner } from "./restore-banner.tsx";
import { go, link, useRoute } from "./route.ts";
import { Shortcuts } from "./shortcuts.tsx";
import { switchTheme } from "./theme.ts";

export function Frame(): VNode {
  const me = useMe();
  const waiting = useWaiting();
  const route = useRoute();
  const [showsKeys, setShowsKeys] = useState(false);
  const page = route.page ? PAGES.find(({ name }) => name === route.page) : homeOf(me);
  useEffect(() => {
    const title = page ? `${page.title} · Troika` : "Troika";
    document.title = waiting > 0 ? `(${waiting}) ${title}` : title;
  }, [page, waiting]);
  useKeys({
    ...Object.fromEntries(PAGES.map(({ name }, index) => [index, () => go(link(name))])),
    j: () => focusRow(1),
    k: () => focusRow(-1),
    t: switchTheme,
    "/": focusSearch,
    "?": () => setShowsKeys(true),
    Escape: () => focusedField()?.blur(),
  });

  return (
    <div class="frame">
      <header class="top">
        <a class="brand" href="#/">
          <img src="console/icon.svg" alt="" /> Troika
        </a>
        <nav aria-label="Pages">
          {PAGES.filter(({ isAdmin }) => !isAdmin || me.role === "admin").map(({ name, title }) => (
            <a key={name} href={link(name)} aria-current={name === page?.name ? "page" : undefined}>
              {title} {name === "inbox" && waiting > 0 && <span class="count">{waiting}</span>}
            </a>
          ))}
        </nav>
        <div class="account">
          <span
            class="quiet wide-only"
            title={me.expiresAt && `Signed in until ${new Date(me.expiresAt).toLocaleString()}`}
          >
            {me.name ?? me.id}
          </span>
          <button type="button" class="plain wide-only" onClick={() => setShowsKeys(true)}>
            Shortcuts
          </button>
          <button type="button" class="plain" onClick={switchTheme}>
            Theme
          </button>
          <button type="button" class="plain" onClick={signOut}>
            Sign out
          </button>
        </div>
      </header>
      <RestoreBanner />
      <main>{page ? <page.View {...route} /> : <Empty title="There is no such page" />}</main>
      {showsKeys && <Shortcuts onClose={() => setShowsKeys(false)} />}
    </div>
  );
}
