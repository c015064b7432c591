import { expect, test } from "vitest";
import { readMail } from "../../src/features/channels/email/parse.ts";
import { clerk, Rig } from "../../src/testing/index.ts";

function read(
  body,
  { type = "text/plain; charset=utf-8", subject = "Re: My order", more = "" } = {},
) {
  const head = `From: Ann Archer <ann@customer.example>\r\nSubject: ${subject}\r\nContent-Type: ${type}\r\n${more}\r\n`;
  return readMail(new Response(Buffer.concat([Buffer.from(head), Buffer.from(body)])).body, [
    "help@shop.example",
    "Shop",
  ]);
}

const GMAIL = "On Mon, 2 Mar 2026 at 09:14, Shop <help@shop.example> wrote:";

test.for([
  ["Gmail", `It leaks.\n\n${GMAIL}\n\n> Hello.\n>`],
  [
    "a wrapped attribution",
    "It leaks.\n\nOn Mon, Mar 2, 2026 at 9:14 AM The Kettle Shop <\nhelp@shop.example> wrote:\n\n> Hello.",
  ],
  [
    "an iPhone",
    "It leaks.\n\nSent from my iPhone\n\n> On 2 Mar 2026, at 09:14, help@shop.example wrote:\n> \n> Hello.",
  ],
  ["a reply below the quote", `${GMAIL}\n> Hello.\n\nIt leaks.`],
  [
    "Outlook",
    "It leaks.\n\nKind regards,\nAnn Archer\nTel: +44 20 7946 0000\n________________________________\nFrom: Shop <help@shop.example>\nSent: Monday\nTo: Ann\n\nHello.",
  ],
  ["German Outlook", "It leaks.\n\nVon: Shop\nGesendet: Montag\nAn: Ann\nBetreff: Hallo\n\nHello."],
  ["Chinese Outlook", "It leaks.\n\n发件人: Shop\n发送时间: 2026年3月2日\n收件人: Ann\n\nHello."],
  [
    "QQ",
    "It leaks.\n\n------------------\u00A0原始邮件\u00A0------------------\n发件人: Shop;\n\nHello.",
  ],
  [
    "Chinese Gmail",
    "It leaks.\n\nShop <help@shop.example> 于2026年3月2日周一 09:14写道：\n\n> Hello.",
  ],
  ["Yahoo", `It leaks.\n\n    ${GMAIL}  \n \n Hello.`],
  ["a marked signature", "It leaks.\n\n-- \nAnn\nWe sell tea, and we are hiring"],
])("the quote and the signature of %s are cut", async ([, text]) => {
  expect((await read(text)).words).toBe("It leaks.");
});

test.for([
  "Your colleague wrote:\n> We will refund it.\nBut nobody has.",
  "It needs\n> 5 minutes to boil.",
  "From: my kitchen\nTo: your warehouse",
  "yes\n--\nbut only half",
  "Change my ticket.\n\nFrom: London\nTo: Paris\nDate: 3 March\n\nI need a wheelchair.",
  "Hello.\nOn 3 March 2026 sam@post.example wrote to me:\nWe will find it.\n\nNobody has.",
  "yes\n-- \nAnn\nNB only the red one",
  "yes\n-- \nAnn\nPS only the red one",
  "The name on it is\nAnn Archer\n+44 20 7946 0000",
  "See this.\n\n---------- Forwarded message ---------\nFrom: Shop\nDate: Monday\nSubject: Order A-1\n\nIt has shipped.",
  "From: Shop\nSent: Monday\nTo: Ann\n\nWhich one? THE RED ONE",
])("%j is kept whole", async (text) => {
  expect((await read(text)).words).toBe(text);
});

test("answers between quotes are kept, and so is a line that begins as an attribution does", async () => {
  expect((await read(`${GMAIL}\n> Which?\nRed.\n> Why?\n\nIt leaks.`)).words).toBe(
    "Red.\n\nIt leaks.",
  );
  const chinese =
    "在门口没有找到。\n在 2026年3月2日 09:14，Shop <help@shop.example> 写道：\n> 你好";
  expect((await read(chinese)).words).toBe("在门口没有找到。");
});

test.for([
  `<div dir="ltr">It <b>leaks</b> &amp; *drips*.<br clear="all"><div><br></div><span class="gmail_signature_prefix">-- </span><br><div class="gmail_signature">Ann<img src="cid:logo"></div></div><br><div class="gmail_quote"><div class="gmail_attr">On Mon, 2 Mar 2026 at 09:14, Shop &lt;<a href="mailto:help@shop.example">help@shop.example</a>&gt; wrote:<br></div><blockquote><p>Hello.</p></blockquote></div>`,
  `<html><head><title>Mail</title><style>p {}</style></head><body><!--[if mso]>x<![endif]--><table><tr><td><p>It leaks &amp; *drips*.<o:p></o:p></p></td></tr></table><hr><div><b>From:</b> Shop<br><b>Sent:</b> Monday<br><b>To:</b> Ann</div><p>Hello.</p>`,
])("a mail that has only HTML reads like a plain one", async (html) => {
  expect((await read(html, { type: "text/html" })).words).toBe("It leaks & *drips*.");
});

test.for(["Order: 10045678", "Rose Cottage\nMill Lane, Leeds"])(
  "%j below a name may be more than a signature",
  async (rest) => {
    const closing = { text: `Thanks,\nAnn Archer\n${rest}`, isMarked: false };
    expect(await read(`Send it.\n\n${closing.text}`)).toMatchObject({ words: "Send it.", closing });
  },
);

test("a first mail keeps one of ours that is pasted into it", async () => {
  const text = "I got this:\n\nFrom: Shop\nDate: Monday\nSubject: Shipped\n\nBut it never came.";
  expect((await read(text, { subject: "My order" })).words).toBe(text);
});

test("deeply nested emphasis, and words that look like a data URL, are read", async () => {
  const { words } = await read(`my data:<br>A-1 ${"<b><i>x".repeat(60)}`, { type: "text/html" });
  expect(words).toBe(`my data:\nA-1 ${"x".repeat(60)}`);
});

test("other encodings are read", async () => {
  const gbk = await read(Buffer.from("cbaebaf8", "hex"), {
    type: "text/plain; charset=gb2312",
    subject: "=?gb2312?B?y666+A==?=",
  });
  const latin = await read("Gr=FC=DFe", {
    type: "text/plain; charset=iso-8859-1",
    more: "Content-Transfer-Encoding: quoted-printable\r\n",
  });
  expect([gbk.words, gbk.subject, latin.words]).toEqual(["水壶", "水壶", "Grüße"]);
});

test("a channel's settings are checked with the config", () => {
  const channels = {
    mail: { type: "email", agent: "clerk", from: "help", perday: 2, notify: true },
    desk: { type: "chatwoot", agent: "clerc", url: "https://chat.example", token: "${user.id}" },
    fax: { type: "fax", agent: "clerk" },
    fine: {
      type: "chatwoot",
      agent: "clerk",
      url: "${env.URL}",
      token: "${env.A}",
      secret: "${env.B}",
    },
  };
  const issues = new Rig().issuesIn({
    ...clerk({ baseUrl: "https://m.example", model: "m" }),
    channels,
    hosts: ["m.example"],
  });
  expect(issues.map(({ path }) => path.replace("channels.", "")).sort()).toEqual([
    "desk.agent",
    "desk.secret",
    "desk.token",
    "desk.url",
    "fax.type",
    "mail.agent",
    "mail.from",
    "mail.notify",
    "mail.perday",
  ]);
});
