/** What Cloudflare would bill, by class of object, since the meter was last read. */
let meters = {};

export function readMeters() {
  const read = meters;
  meters = {};
  return read;
}

function add(name, what, amount) {
  meters[name] ??= { requests: 0, busyMs: 0, rowsWritten: 0, rowsRead: 0, bytes: 0 };
  meters[name][what] += amount;
}

/** The same class of Durable Object, which counts what it uses if the variable METERED is set. */
export function metered(Base) {
  const { name } = Base;
  const Metered = class extends Base {
    open = 0;

    constructor(state, env) {
      super(state, env);
      // The other objects of the Tenant's class host services, and are counted apart.
      this.meter = name === "Tenant" && state.id.name !== "tenant" ? "services" : name;
      if (env.METERED) countRows(state.storage, this.meter);
    }

    evict() {
      this.ctx.abort();
    }
  };
  const methods = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(Base.prototype));
  for (const [key, { value: method }] of Object.entries(methods)) {
    if (key === "constructor" || !method) continue;
    Metered.prototype[key] = function (...args) {
      // The calls within a batch are no requests of their own.
      return this.env.METERED && !this.isInBatch
        ? countRequest(this, this.meter, () => {
            this.isInBatch = key === "batch";
            try {
              return method.apply(this, args);
            } finally {
              this.isInBatch = false;
            }
          })
        : method.apply(this, args);
    };
  }
  return Metered;
}

async function countRequest(object, name, work) {
  add(name, "requests", 1);
  if (object.open++ === 0) object.since = Date.now();
  try {
    return await work();
  } finally {
    if (--object.open === 0) add(name, "busyMs", Date.now() - object.since);
    const size = object.ctx.storage.sql.databaseSize;
    add(name, "bytes", size - (object.size ?? 0));
    object.size = size;
  }
}

function countRows(storage, name) {
  const exec = storage.sql.exec.bind(storage.sql);
  storage.sql.exec = (...statement) => {
    const cursor = exec(...statement);
    const rows = cursor.toArray();
    add(name, "rowsWritten", cursor.rowsWritten);
    add(name, "rowsRead", cursor.rowsRead);
    return { toArray: () => rows };
  };
  for (const key of ["setAlarm", "deleteAlarm"]) {
    const change = storage[key].bind(storage);
    storage[key] = (...args) => {
      add(name, "rowsWritten", 1);
      return change(...args);
    };
  }
}
