import type { Feature } from "../../run/feature.ts";
import { checkSignIn, topKeys } from "./config.ts";
import { signInRoutes } from "./routes.ts";

export const signIn: Feature = {
  name: "signIn",
  keys: { top: topKeys },
  checkConfig: checkSignIn,
  openRoutes: signInRoutes,
};
