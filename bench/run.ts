// Usage: npm run bench [-- NAME…]. docs/performance.md says what each measures.
const NAMES = [
  "rounds",
  "storage",
  "memory",
  "uploads",
  "cold",
  "first-token",
  "crowd",
  "map",
  "queue",
  "lists",
  "pages",
  "tenant",
  "desk",
  "growth",
  "knowledge",
  "startup",
  "cost",
  "dev",
  "profile",
];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : NAMES;
const unknown = chosen.find((name) => !NAMES.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${NAMES.join(", ")}.`);
  process.exit(2);
}
for (const name of chosen) {
  console.log(`\n## ${name}`);
  await (await import(`./${name}.ts`)).default();
}
