import type { Element } from "hast";
import { attributeOf, childrenOf, element, elementsIn, hasRole, text, wordsIn } from "./tree.ts";

const hasClass = (each: Element, name: string): boolean =>
  attributeOf(each, "className").split(" ").includes(name);

// Material for MkDocs marks its tabs with classes, where others use roles.
const isPanel = (each: Element): boolean =>
  hasRole(each, "tabpanel") || hasClass(each, "tabbed-block");

const tabsAmong = (parent: Element): Element[] =>
  childrenOf(parent).filter((each) => hasRole(each, "tab") || hasClass(parent, "tabbed-labels"));

/** Moves each tab's name to the top of its panel, so that steps for one case are not taken for another's. */
export function labelPanels(content: Element): void {
  const all = [content, ...elementsIn(content)];
  const tabs = all.flatMap(tabsAmong);
  const byId = new Map(tabs.map((tab) => [tab.properties.id, tab]));
  const byPanel = new Map(tabs.map((tab) => [attributeOf(tab, "ariaControls"), tab]));
  const linkedTo = (panel: Element): Element | undefined =>
    byId.get(attributeOf(panel, "ariaLabelledBy")) ??
    (panel.properties.id ? byPanel.get(attributeOf(panel, "id")) : undefined);
  const isTab = new Set(tabs);

  /** Panels that name no tab take, in order, the tabs that came before them. */
  function visit(parent: Element, waiting: Set<Element>): void {
    for (const child of childrenOf(parent)) {
      if (hasRole(child, "tablist") || hasClass(child, "tabbed-labels")) waiting.clear();
      if (isTab.has(child)) waiting.add(child);
      const tab = isPanel(child) && (linkedTo(child) ?? waiting.values().next().value);
      if (tab && wordsIn(tab)) {
        waiting.delete(tab);
        child.children.unshift(element("dt", [text(wordsIn(tab))]));
        tab.children = [];
      }
      visit(child, isPanel(child) ? new Set() : waiting);
    }
  }
  visit(content, new Set());
}
