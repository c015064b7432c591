/** The version in a model's name, as a number that sorts: 506 for GPT-5.6, and 0 if it is no GPT. */
export function gptVersionOf(model: string): number {
  // Azure writes GPT-3.5 as `gpt-35`, so a major version has one digit.
  const [, major = "0", minor = "0"] = /\bgpt-(\d)(?:\.(\d+))?(?!\d)/.exec(model) ?? [];
  return Number(major) * 100 + Number(minor);
}
