// Scripts for a model, and the tool that they call, which the tests of channels share.

import { call } from "../../src/testing/index.ts";

export const counting = (_request, number) => `Answer ${number + 1}.`;

export function refunding({ messages }) {
  const { role, content } = messages.at(-1);
  const order = role === "user" && /Return (\S+)/.exec(content)?.[1];
  return order ? call("refund", { order }) : "Anything else?";
}

export const refundTool = ({ world }, approval = "user") =>
  world.service({}, { effect: "write", approval, approvalMessage: "Refund ${args.order}?" });
