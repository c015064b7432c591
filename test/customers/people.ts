import { prefixFor } from "./marks.ts";
import { ADMIN_KEY } from "./platform/platform.ts";
import type { Simulation } from "./simulation.ts";

export interface Person {
  id: string;
  token: string;
}

export interface Customer extends Person {
  isCustomer: true;
  isVisitor: boolean;
  /** All that they write begins with this. They get a new one once they have been erased. */
  prefix: string;
  /** This is true from a block that the API has confirmed until the next request to unblock. */
  isBlocked: boolean;
}

export const ADMIN: Person = { id: "admin", token: ADMIN_KEY };

/** Of the two members of staff, this one may decide refunds. */
export const IN_BILLING = "sam";
const YEAR_SECONDS = 365 * 86_400;

export async function tokenFor(sim: Simulation, user: string, role = "user") {
  const teams = user === IN_BILLING ? ["billing"] : undefined;
  const grant = { user, role, teams, claims: { name: user }, ttlSeconds: YEAR_SECONDS };
  return (await sim.api.post(ADMIN, "/tokens", grant)).body.token;
}

export async function newStaff(sim: Simulation, id: string): Promise<Person> {
  return { id, token: await tokenFor(sim, id, "staff") };
}

export async function newCustomer(
  sim: Simulation,
  name: string,
  isVisitor = sim.isOn("visitors") && sim.dice.chance(0.5),
): Promise<Customer> {
  const { user: id, token } = isVisitor
    ? (await sim.api.post({ id: "nobody", token: "" }, "/visitors")).body
    : { user: name, token: await tokenFor(sim, name) };
  const prefix = prefixFor(sim.nextNumber());
  return { id, token, prefix, isCustomer: true, isVisitor, isBlocked: false };
}
