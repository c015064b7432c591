/**
 * Returns a function that loads a module at its first call. A bundler keeps such a module from being
 * evaluated as the Worker starts, for which Cloudflare allows one second of CPU. Later calls do not
 * go back to the loader, which in Node takes real time that a test's clock would not wait for.
 */
export function lazy<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loaded: Module | undefined;
  return async () => {
    loaded ??= await load();
    return loaded;
  };
}
