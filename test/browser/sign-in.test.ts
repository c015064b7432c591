// Staff sign in through a real OpenID provider, which runs on loopback.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { decodeJwt, SignJWT } from "jose";
import Provider from "oidc-provider";
import { expect } from "vitest";
import { clerk } from "../support/index.ts";
import { test as base } from "./browser.ts";

const PEOPLE = {
  bea: { name: "Bea Novak", groups: ["support", "billing", "choir"] },
  ivo: { name: "Ivo Marsh", groups: ["support", "it"] },
  max: { name: "Max Blocked", groups: ["support"] },
  sal: { name: "Sal Seller", groups: ["sales", "it"] },
};

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** The provider's own pages load a font from the internet, so it is given this one. */
const LOGIN_PAGE = `<!doctype html><title>Provider</title>
  <form><input name="person" aria-label="Person"><button>Continue</button></form>`;

async function startProvider(redirectUri) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "troika", client_secret: "a secret", redirect_uris: [redirectUri] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a key"] },
    claims: { openid: ["sub"], profile: ["name"], groups: ["groups"] },
    conformIdTokenClaims: false,
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...PEOPLE[sub] }) }),
  });
  const running = {
    issuer,
    /** These replace claims of the ID token, which is then signed with `key`. */
    claims: undefined,
    key: privateKey,
    /** Changes the address to which the browser is sent back. */
    sendBack: (url) => url,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };

  provider.use(async (context, next) => {
    if (context.path.startsWith("/interaction/")) {
      const accountId = context.query.person;
      if (!accountId) return void Object.assign(context, { type: "html", body: LOGIN_PAGE });
      const grant = new provider.Grant({ accountId, clientId: "troika" });
      grant.addOIDCScope("openid profile groups");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return context.redirect(await provider.interactionResult(context.req, context.res, result));
    }
    await next();
    const location = context.response.get("location");
    if (location?.startsWith(redirectUri)) context.redirect(running.sendBack(location));
    if (running.claims && context.body?.id_token) {
      const claims = { ...decodeJwt(context.body.id_token), ...running.claims };
      context.body.id_token = await new SignJWT(claims)
        .setProtectedHeader({ alg: "RS256" })
        .sign(running.key);
    }
  });
  server.on("request", provider.callback());
  return running;
}

const test = base.extend({
  async provider({ admin, world }, use) {
    const provider = await startProvider(`${admin.url}/v1/sign-in/callback`);
    await admin.configure({
      ...clerk(world.model(["Hello."])),
      desk: { teams: { billing: "Invoices.", leads: "Large refunds." } },
      staffSignIn: {
        issuer: provider.issuer,
        clientId: "troika",
        clientSecret: "a secret",
        when: "'support' in claims.groups",
        admin: "'it' in claims.groups",
        teams: "${claims.groups}",
      },
    });
    await use(provider);
    provider.close();
  },

  /** Opens a browser of its own, in which nobody is signed in. */
  async newBrowser({ running: { browser }, admin, provider: _provider }, use) {
    const pages = [];
    await use(async () => {
      const page = await browser.newPage({ baseURL: admin.url });
      page.setDefaultTimeout(15_000);
      pages.push(page);
      return page;
    });
    for (const page of pages) await page.close();
  },
});

/** Signs in at the provider, and gives the answer at which the redirects end. */
async function signIn(page, person) {
  await page.goto("/v1/sign-in");
  await page.getByLabel("Person").fill(person);
  const [response] = await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  return response;
}

/** Signs in at the provider, but stops short of the callback, whose address it gives. */
async function callbackFor(page, person, provider) {
  let callback = "";
  provider.sendBack = (url) => {
    callback = url;
    return new URL("/health", url).href;
  };
  await signIn(page, person);
  return new URL(callback);
}

async function expectRefusal(response, status, words) {
  expect([response.status(), await response.text()]).toEqual([
    status,
    expect.stringMatching(new RegExp(`${words}[^]*To try again, open http\\S+/console`)),
  ]);
}

const expectConsoleOf = (page, name) => page.getByRole("banner").getByText(name).waitFor();

test("a person signs in, and reaches the console as themselves, with their role and teams", async ({
  newBrowser,
}) => {
  for (const [id, role, teams] of [
    ["bea", "staff", ["billing"]],
    ["ivo", "admin", []],
  ]) {
    const page = await newBrowser();
    const me = page.waitForResponse("**/v1/me");
    await signIn(page, id);
    expect(await (await me).json()).toMatchObject({ id, role, teams, name: PEOPLE[id].name });
    await expectConsoleOf(page, PEOPLE[id].name);
    expect(page.url()).not.toContain("key=");
  }
});

test("a callback works once, with its own state, and only in the browser that began it", async ({
  newBrowser,
  provider,
}) => {
  const [own, other] = [await newBrowser(), await newBrowser()];
  const callback = await callbackFor(own, "bea", provider);
  const wrong = new URL(callback);
  wrong.searchParams.set("state", "another");
  await expectRefusal(await own.goto(wrong.href), 400, "not begun in this browser");
  await expectRefusal(await other.goto(callback.href), 400, "not begun in this browser");

  const cookies = await own.context().cookies();
  await own.goto(callback.href);
  await expectConsoleOf(own, "Bea Novak");
  await expectRefusal(await own.goto(callback.href), 400, "has been used");
  // With the cookie put back, it is the provider that refuses the code.
  await own.context().addCookies(cookies);
  await expectRefusal(await own.goto(callback.href), 401, "invalid_grant");
});

test("a code is of no use in another person's sign-in", async ({ newBrowser, provider }) => {
  const [admins, sellers] = [await newBrowser(), await newBrowser()];
  const code = (await callbackFor(admins, "ivo", provider)).searchParams.get("code");
  const callback = await callbackFor(sellers, "sal", provider);
  callback.searchParams.set("code", code);
  await expectRefusal(await sellers.goto(callback.href), 401, "invalid_grant");
});

test("an ID token with another audience, issuer, nonce or key, or one that has expired, is refused", async ({
  newBrowser,
  provider,
}) => {
  const page = await newBrowser();
  const otherKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
  for (const [claims, words, key = privateKey] of [
    [{ aud: "payroll" }, "audience"],
    [{ iss: "https://id.other.example" }, "issuer"],
    [{ nonce: "another" }, "nonce"],
    [{ exp: 1 }, "expiration"],
    [{}, "signature", otherKey],
  ]) {
    Object.assign(provider, { claims, key });
    await page.context().clearCookies();
    await expectRefusal(await signIn(page, "bea"), 401, `could not be verified: .*${words}`);
  }
});

test("a person who is blocked, or for whom when fails, is told so", async ({
  newBrowser,
  admin,
}) => {
  await admin.ok("POST", "/v1/users/max/block");
  await expectRefusal(await signIn(await newBrowser(), "max"), 403, "Your account is blocked");
  // Sal meets the condition for an admin, and the stranger has no groups at all.
  for (const person of ["sal", "stranger"])
    await expectRefusal(await signIn(await newBrowser(), person), 403, "not allowed");
});
