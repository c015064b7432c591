// Workers RPC calls only the methods on a class's prototype, so an object cannot simply hand out the
// plain class that it hosts. Each method keeps a name of its own on the wire, since a Worker and an
// object may run different releases for some minutes after a deploy.

type Method = (...args: never[]) => unknown;

/** For each name that RPC may call, this finds the method that serves it. */
export type Forwarding<Target> = Record<string, (target: Target) => Method>;

/** The methods that `forward` adds. The type of a stub needs them, since the class does not declare them. */
export type Forwarded<Table extends Forwarding<never>> = {
  [Name in keyof Table]: ReturnType<Table[Name]>;
};

export function forward<Host extends object, Target>(
  prototype: Host,
  targetOf: (object: Host) => Target,
  table: Forwarding<Target>,
): void {
  for (const [name, methodOf] of Object.entries(table)) {
    function value(this: Host, ...args: never[]): unknown {
      return methodOf(targetOf(this))(...args);
    }
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
