// Decides which parts of a page are its content: all that a reader could see or unfold, less what
// the site puts around every page.

import type { Element, Root } from "hast";
import {
  attributeOf,
  childrenOf,
  element,
  elementsIn,
  hasRole,
  isHeading,
  wordsIn,
} from "./tree.ts";

const NEVER_SHOWN = new Set(["head", "script", "style", "noscript", "template", "input", "rp"]);
/** Outside an article, these belong to the site. Inside one, they hold its title or a warning. */
const MARGINS = new Set(["header", "footer", "aside"]);
const ARTICLES = new Set(["main", "article", "section", "blockquote", "figure"]);
const TOGGLES = new Set(["button", "summary", "dt", "label"]);
const FOLDING_CLASS = /(\b|_)(tab(s|bed|item|panel?)?(\b|_)|accordion|collaps|faq|answer)/i;
const CALLOUT_CLASS = /\b(note|warning|tip|caution|callout|admonition|alert)/i;

export function contentOf(page: Root): Element {
  const all = elementsIn(page);
  const opened = new Set(all.flatMap(idsOpenedBy));

  function prune(parent: Element, isInArticle: boolean): Element {
    const dropped = new Set<unknown>();
    // A toggle that names no target is taken to open one hidden element after it.
    let toggles = 0;
    const children = childrenOf(parent);
    const hasHidden = children.some(isHidden);
    for (const child of children) {
      const isUnseen = isHidden(child) && toggles === 0 && !isPanel(child, parent, opened);
      if (isHidden(child)) toggles = Math.max(toggles - 1, 0);
      if (isUnseen || isFurniture(child, isInArticle)) {
        dropped.add(child);
        continue;
      }
      prune(child, isInArticle || ARTICLES.has(child.tagName));
      if (hasHidden) toggles += togglesIn(child);
    }
    parent.children = parent.children.filter((child) => !dropped.has(child));
    return parent;
  }

  const main = all.find((each) => isMain(each) && !isHidden(each) && wordsIn(each));
  return main ? prune(main, true) : prune(element("div", childrenOf(page)), false);
}

const isMain = (each: Element): boolean => each.tagName === "main" || hasRole(each, "main");

function isFurniture(each: Element, isInArticle: boolean): boolean {
  const { tagName } = each;
  const classes = attributeOf(each, "className");
  if (NEVER_SHOWN.has(tagName) || /\blinenos\b/.test(classes)) return true;
  // A font draws such an icon from its name, which no reader sees.
  if (/material-(icons|symbols)/.test(classes) && each.properties.ariaHidden === "true")
    return true;
  if (tagName === "button") return /^copy( code| to clipboard)?$/i.test(wordsIn(each));
  if (tagName === "nav" || hasRole(each, "navigation", "search"))
    return !elementsIn(each).some((inner) => hasRole(inner, "tab"));
  if (hasRole(each, "banner", "contentinfo")) return true;
  if (isInArticle || !MARGINS.has(tagName)) return false;
  if (tagName === "header") return !elementsIn(each).some(isHeading);
  return !hasRole(each, "note") && !CALLOUT_CLASS.test(classes);
}

const isHidden = (each: Element): boolean =>
  Boolean(each.properties.hidden) ||
  /display\s*:\s*none|visibility\s*:\s*hidden/i.test(attributeOf(each, "style"));

function idsOpenedBy(control: Element): string[] {
  const targets = ["href", "dataTarget", "dataBsTarget"]
    .map((name) => attributeOf(control, name))
    .filter((target) => target.startsWith("#"))
    .map((target) => target.slice(1));
  return [...attributeOf(control, "ariaControls").split(" "), ...targets].filter(Boolean);
}

/** No script is run, so a hidden element counts as folded if anything suggests a way to open it. */
function isPanel(hidden: Element, parent: Element, opened: Set<string>): boolean {
  return (
    opened.has(attributeOf(hidden, "id")) ||
    hidden.properties.hidden === "until-found" ||
    hasRole(hidden, "tabpanel", "region") ||
    [hidden, parent].some((each) => FOLDING_CLASS.test(attributeOf(each, "className")))
  );
}

const togglesIn = (each: Element): number =>
  isToggle(each) ? 1 : childrenOf(each).reduce((sum, child) => sum + togglesIn(child), 0);

/** A script often makes a heading open what is under it, though not the page's own title. */
const isToggle = (each: Element): boolean =>
  TOGGLES.has(each.tagName) ||
  hasRole(each, "button", "tab") ||
  ["ariaExpanded", "onClick"].some((name) => name in each.properties) ||
  (isHeading(each) && each.tagName !== "h1");
