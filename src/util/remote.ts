/** An object in another place. Each of its methods gives a promise. */
export type Remote<T> = {
  [K in keyof T]: T[K] extends (...args: never[]) => Promise<unknown>
    ? T[K]
    : T[K] extends (...args: infer Args) => infer Value
      ? (...args: Args) => Promise<Value>
      : never;
};

/** Makes a stand-in for an object, whose every method hands its name and arguments to `call`. */
export const standIn = <T>(call: (method: string, args: unknown[]) => unknown): T =>
  new Proxy(
    {},
    {
      get:
        (_target, method: string) =>
        (...args: unknown[]) =>
          call(method, args),
    },
  ) as T;

export const invoke = (target: object, method: string, args: unknown[]): unknown =>
  Reflect.apply(Reflect.get(target, method), target, args);
