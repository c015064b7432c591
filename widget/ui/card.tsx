import { type ComponentChildren, Fragment, type VNode } from "preact";
import { isObject, type Json } from "../../src/util/json.ts";
import type { Settings } from "../settings.ts";
import { Link } from "./markdown.tsx";
import { labelOf } from "./words.ts";

interface Props {
  data: Json;
  settings: Settings;
}

/** Shows what a tool's `show` made. `title` is its heading, `url` makes that a link, and a list gives several. */
export function CardView({ data, settings }: Props): VNode {
  if (Array.isArray(data)) {
    return (
      <>
        {data.map((each, index) => (
          <CardView key={index} data={each} settings={settings} />
        ))}
      </>
    );
  }
  if (!isObject(data) || data.title === undefined) {
    return <div class="card">{valueInWords(data, settings)}</div>;
  }
  const { title, url, ...others } = data;
  return (
    <div class="card">
      <b>
        <Link href={typeof url === "string" ? url : undefined}>
          {valueInWords(title, settings)}
        </Link>
      </b>
      {valueInWords(others, settings)}
    </div>
  );
}

export function valueInWords(value: Json, settings: Settings): ComponentChildren {
  if (typeof value === "boolean") return value ? settings.strings.yes : settings.strings.no;
  if (Array.isArray(value)) {
    return value.map((each, index) => <div key={index}>{valueInWords(each, settings)}</div>);
  }
  if (!isObject(value)) return value === null ? "–" : String(value);
  return (
    <dl>
      {Object.entries(value).map(([name, inner]) => (
        <Fragment key={name}>
          <dt>{labelOf(name, settings)}</dt>
          <dd>{valueInWords(inner, settings)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
