import { type ComponentChildren, Fragment, type VNode } from "preact";
import { isObject, type Json } from "../../src/util/json.ts";
import { Link } from "./markdown.tsx";

/** Shows what a tool's `show` made. `title` is its heading, `url` makes that a link, and a list gives several. */
export function CardView({ data, title: given }: { data: Json; title?: string }): VNode {
  if (Array.isArray(data)) {
    return (
      <>
        {data.map((each, index) => (
          <CardView key={index} data={each} />
        ))}
      </>
    );
  }
  if (!isObject(data)) return <div class="card">{String(data)}</div>;
  const { title, url, ...others } = data;
  const heading = given ?? title;
  return (
    <div class="card">
      {heading !== undefined && (
        <b>
          <Link href={given ? "" : String(url)}>{shown(heading)}</Link>
        </b>
      )}
      {shown(given || title === undefined ? data : others)}
    </div>
  );
}

function shown(value: Json): ComponentChildren {
  if (Array.isArray(value)) return value.map((each, index) => <div key={index}>{shown(each)}</div>);
  if (!isObject(value)) return value === null ? "–" : String(value);
  return (
    <dl>
      {Object.entries(value).map(([name, inner]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{shown(inner)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
