// A backup knows every table of every object, whatever was switched on.

import { FEATURES } from "../../../src/features/index.ts";
import { storesOfTask } from "../../../src/task/backup.ts";
import { TENANT_STORES } from "../../../src/tenant/schema.ts";
import { storesOfServices } from "../../../src/tenant/services.ts";
import { tablesIn } from "../../../src/util/dump.ts";
import type { Simulation } from "../simulation.ts";

export function* backupKnowsAll({ platform: { objects } }: Simulation) {
  const ofTenants = { ...storesOfServices(FEATURES), tenant: TENANT_STORES };
  for (const { name, fake } of [...objects.Task.values(), ...objects.Tenant.values()]) {
    const stores = objects.Task.has(name)
      ? storesOfTask(FEATURES)
      : [ofTenants[name.split(" ")[0]]];
    const known = stores.flatMap(({ copied = [], left = [] }) => [...copied, ...left]);
    const tables = tablesIn({ exec: (query) => fake.db.prepare(query).all() });
    for (const table of tables)
      if (!known.includes(table)) yield ["a backup does not know a table", `${table} in ${name}`];
  }
}
