// Site generators add their own syntax to Markdown: MDX, Liquid, and Hugo's shortcodes. No reader sees it.

const CODE =
  /^[ \t>]*(?<fence>`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t>]*\k<fence>|(?![\s\S]))|`[^`\n]+`/;

/** Each stops at the next opening like its own, so that one which is never closed costs little. */
const UNSEEN = [
  /^import\s+(?:[\w{*][^;'"]{0,2000}?\sfrom\s+)?['"][^'"\n]+['"];?[ \t]*$/,
  /^export\s+(?:const|let|function|default)\s.*[{[(]\n(?:[ \t].*\n|\n){0,500}[}\])].*/,
  /^export\s+(?:(?:const|let)\s+\w+\s*=|function\s+\w+\(|default\s+\w+;|\{).*(?:\n[ \t]+\S.*)*/,
  /\{\{?-?\s?\/\*(?:(?!\/\*)[\s\S])*?\*\/\s?-?\}\}?/,
  /\{%-?\s*comment\s*-?%\}(?:(?!\{%-?\s*comment)[\s\S])*?\{%-?\s*endcomment\s*-?%\}/,
  /\{#\s(?:(?!\{#)[\s\S])*?\s#\}/,
  /<Tabs\s[^<>]*\]\}[^<>]*(?<!\/)>/,
  / \{:? ?#[\w-]+ ?\}$/,
];

/** A component, or a shortcode on a line of its own. One whose attributes hold data does not match, and stays. */
const TAGS = [
  /<\/?(?<component>[A-Z][a-z][\w.]*)(?:\s+[\w-]+(?:=(?:"[^"]*"|'[^']*'|\{[\w.]*\}|(?<=style=)\{\{[^{}]*\}\}))?)*\s*\/?>/,
  /^[ \t]*\{\{[<%] ?\/?[\w-]+(?: +[\w-]+=(?:"[^"\n]*"|\w+))* ?[>%]\}\}[ \t]*$/,
  /^[ \t]*\{%-? ?(?:end|\/)?(?:hint|callout|tabs?|tabGroup|raw|note|tip|warning|stepper|step|code)\b[^%\n]*%\}[ \t]*$/,
];

const sourceOf = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");
const SYNTAX = new RegExp(
  `(?<code>${CODE.source})|(?<unseen>${sourceOf(UNSEEN)})|${sourceOf(TAGS)}`,
  "gm",
);

/** These attributes choose how a component looks. The others may be words that it shows. */
const STYLING =
  /^(class(Name)?|style|id|key|value|groupId|queryString|icon\w*|variant|color|size|width|height|cols|src|lang|type)$/;

export function withoutGeneratorSyntax(
  markdown: string,
  closed = new Set(markdown.match(/(?<=<\/)[A-Z][\w.]*/g)),
): string {
  return markdown.replace(SYNTAX, (found: string, ...rest) => {
    const { code, unseen, component } = rest.at(-1);
    // Docusaurus runs such a block as MDX, and does not show it as code.
    if (code?.startsWith("```mdx-code-block"))
      return withoutGeneratorSyntax(found.replace(/^.*\n|`+$/g, ""), closed);
    // A name in angle brackets that is never closed is a placeholder, as in "Dear <Name>".
    const isPlaceholder = component && !closed.has(component) && !found.endsWith("/>");
    if (code || isPlaceholder) return found;
    if (unseen) return "";
    const next = markdown[rest.at(-3) + found.length];
    const words = wordsOf(found);
    if (!words) return next === "<" ? " " : "";
    if (found.endsWith("/>")) return words;
    return next === "\n" ? `**${words}**\n` : `**${words}** `;
  });
}

function wordsOf(tag: string): string {
  const attributes = [...tag.matchAll(/([\w-]+)=(?:"([^"]*)"|'([^']*)'|\{([\d.]+)\})/g)];
  const values = attributes.map(([, name = "", ...forms]) => ({ name, value: forms.join("") }));
  const shown = values.filter(({ name }) => !STYLING.test(name));
  // A tab with no label shows its value, and a warning with no title shows that it is one.
  const words = (shown.length > 0 ? shown : values.filter(({ name }) => name === "value"))
    .map(({ value }) => value)
    .join(": ");
  return words || (tag.match(/^<(Warning|Danger|Caution|Note|Tip)\b/)?.[1] ?? "");
}
