import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { required } from "../../src/util/assert.ts";
import type { Me } from "../api/shapes.ts";

export const MeContext = createContext<Me | undefined>(undefined);

/** The person who is signed in. */
export const useMe = (): Me => required(useContext(MeContext), "a signed-in person");
