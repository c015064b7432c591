// How often a knowledge base finds a question's paragraph among its first five results.
// Usage: node bench/xquad.ts FILE…, where each FILE is {paragraphs: [text], questions: [{text, paragraph}]}.
// With EMBEDDING_URL and EMBEDDING_NAME set, it also ranks by that model alone, and by both.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cosine } from "../src/search/vectors.ts";
import { workerd } from "./workerd.ts";

const FIRST = 5;
const { EMBEDDING_URL: baseUrl, EMBEDDING_NAME: model } = process.env;
const files = process.argv.slice(2);
if (files.length === 0) {
  console.error("Usage: node bench/xquad.ts FILE…");
  process.exit(2);
}

async function embed(input) {
  const body = JSON.stringify({ model, input });
  const headers = { "content-type": "application/json" };
  const { data } = await (
    await fetch(`${baseUrl}/embeddings`, { method: "POST", headers, body })
  ).json();
  return data.map(({ embedding }) => embedding);
}

async function byModelAlone(paragraphs) {
  const vectors = await embed(paragraphs);
  return async (query) => {
    const [asked] = await embed([query]);
    const scores = vectors.map((vector) => cosine(asked, vector));
    return [...scores.keys()].sort((one, other) => scores[other] - scores[one]);
  };
}

await using worker = await workerd();

async function byKnowledgeBase(name, paragraphs) {
  const path = `/v1/knowledge/${name}`;
  const documents = paragraphs.map((text, id) => ({
    id: String(id),
    title: "",
    text,
    format: "text",
  }));
  await worker.ok("POST", `${path}/documents`, { documents });
  while ((await worker.ok("GET", `${path}/documents`)).pending > 0) await sleep(500);
  return async (query) =>
    (await worker.ok("POST", `${path}/search`, { query })).results.map(({ document }) =>
      Number(document),
    );
}

const description = "Paragraphs.";
await worker.configure({
  models: baseUrl ? { embedder: { baseUrl, model } } : {},
  knowledge: Object.fromEntries(
    files.flatMap((_file, index) => [
      [`words${index}`, { description }],
      [`both${index}`, { description, embedding: baseUrl && "embedder" }],
    ]),
  ),
});

for (const [index, file] of files.entries()) {
  const { paragraphs, questions } = JSON.parse(readFileSync(file, "utf8"));
  const rankings = {
    words: await byKnowledgeBase(`words${index}`, paragraphs),
    ...(baseUrl && {
      model: await byModelAlone(paragraphs),
      both: await byKnowledgeBase(`both${index}`, paragraphs),
    }),
  };
  for (const [name, rank] of Object.entries(rankings)) {
    const places = [];
    for (const { text, paragraph } of questions) places.push((await rank(text)).indexOf(paragraph));
    const within = (count) =>
      (
        (100 * places.filter((place) => place >= 0 && place < count).length) /
        places.length
      ).toFixed(1);
    console.log(`${file}, by ${name}: ${within(FIRST)}% in the first five, ${within(1)}% first`);
  }
}
