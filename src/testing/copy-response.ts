/** The unread branch of each response that has been copied. */
const spares = new WeakMap<Response, ReadableStream>();

/**
 * Copies a response, any number of times. Node 22's own `clone` cannot be used, since it cancels the
 * original's body once a copy is garbage collected.
 */
export function copyResponse(response: Response): Response {
  const [body, spare] = (spares.get(response) ?? response.body)?.tee() ?? [];
  if (spare) spares.set(response, spare);
  return new Response(body, response);
}
