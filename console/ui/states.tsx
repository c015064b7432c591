import type { ComponentChildren, VNode } from "preact";
import type { Resource } from "../hooks/use-resource.ts";

export function Loading(): VNode {
  return (
    <p class="state loading" role="status">
      Loading…
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="state">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ message, retry }: { message?: string; retry?(): void }): VNode | null {
  if (!message) return null;
  return (
    <div class="problem" role="alert">
      <span>{message}</span>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

interface LoadedProps<Value> {
  resource: Resource<Value>;
  children(value: Value): ComponentChildren;
}

/** Keeps the last good value in view under an error. */
export function Loaded<Value>({ resource, children }: LoadedProps<Value>): VNode {
  const { value, error, reload } = resource;
  return (
    <>
      <Problem message={error} retry={reload} />
      {value === undefined ? !error && <Loading /> : children(value)}
    </>
  );
}
