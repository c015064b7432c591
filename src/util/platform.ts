// What the engine needs of the platform. It is handed in, so that tests can run the engine in memory.

export interface Clock {
  now(): number;
  /** Runs `action` after a delay, and returns a function that cancels it. */
  after(delayMs: number, action: () => void): () => void;
}

export type SqlValue = string | number | ArrayBuffer | null;

/** An object's own SQLite database, and its one alarm. */
export interface Storage {
  exec<Row = Record<string, SqlValue>>(query: string, ...values: SqlValue[]): Row[];
  transaction<Result>(action: () => Result): Result;
  /** Sets the alarm. Inside a transaction, the change commits or rolls back with it. */
  setAlarm(at: number): void;
  /** Resolves once everything written so far is durable. */
  sync(): Promise<void>;
  /** Frees everything, tables and alarm included. */
  wipe(): Promise<void>;
}
