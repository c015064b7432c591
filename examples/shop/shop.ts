import { DurableObject } from "cloudflare:workers";
import { ORDERS, PRODUCTS } from "./goods.ts";

export interface ShopEnv {
  SHOP: DurableObjectNamespace<Shop>;
}

type Order = { number: string; item: string; total: number; status: string; day: string };
type Product = (typeof PRODUCTS)[number];
type Refund = { refund: string; order: string; amount: number };

const SCHEMA = `
  CREATE TABLE products (sku TEXT PRIMARY KEY, name TEXT, price REAL, inStock INTEGER);
  CREATE TABLE orders (number TEXT PRIMARY KEY, customer TEXT, sku TEXT, total REAL, status TEXT, day TEXT);
  CREATE TABLE refunds (id INTEGER PRIMARY KEY, key TEXT UNIQUE, number TEXT, amount REAL, day TEXT);`;

const HOLDS = "CREATE TABLE IF NOT EXISTS holds (key TEXT PRIMARY KEY, sku TEXT)";

const OWN_ORDERS = `SELECT number, name AS item, total, status, day
  FROM orders JOIN products USING (sku) WHERE customer = ?`;

/** A visitor has bought nothing, so the example gives each one an order to ask about. */
const SAMPLE_ORDER = `INSERT INTO orders
  SELECT 'V-' || (1000 + (SELECT count(*) FROM orders)), ?1, sku, price, 'delivered', date() FROM products
  WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = ?1) LIMIT 1`;

/** The shop's own back end. It knows nothing of Troika. */
export class Shop extends DurableObject {
  orders(customer: string): Order[] {
    if (customer.startsWith("visitor:")) this.#rows(SAMPLE_ORDER, customer);
    return this.#rows<Order>(`${OWN_ORDERS} ORDER BY day DESC`, customer);
  }

  order(customer: string, number: string): Order | undefined {
    return this.#rows<Order>(`${OWN_ORDERS} AND number = ?`, customer, number.toUpperCase())[0];
  }

  /** The products that a text names. An empty text gives all. */
  stock(text: string): Product[] {
    const query = `SELECT * FROM products
      WHERE ?1 = '' OR instr(lower(?1), name) OR instr(upper(?1), sku)`;
    return this.#rows<Product>(query, text);
  }

  /** The same key gives the same refund, so a repeated request pays nothing twice. */
  refund(key: string, customer: string, number: string): Refund | { problem: string } {
    const earlier = this.#refundFor(key);
    if (earlier) return earlier;
    const order = this.order(customer, number);
    if (!order) return { problem: `This customer has no order ${number}.` };
    if (order.status === "refunded") return { problem: `${order.number} is already refunded.` };
    this.#rows(
      "INSERT INTO refunds VALUES (NULL, ?, ?, ?, date())",
      key,
      order.number,
      order.total,
    );
    this.#rows("UPDATE orders SET status = 'refunded' WHERE number = ?", order.number);
    return this.#refundFor(key) as Refund;
  }

  /** Sets one item aside under a key. The same key holds no second one. */
  hold(key: string, product: string): { hold: string; item: string } | { problem: string } {
    const [wanted] = product ? this.stock(product) : [];
    if (!wanted) return { problem: `We sell no ${product}.` };
    this.#rows(HOLDS);
    if (this.#rows("SELECT 1 FROM holds WHERE key = ?", key).length === 0) {
      if (wanted.inStock === 0) return { problem: `The ${wanted.name} is out of stock.` };
      this.#rows("INSERT INTO holds VALUES (?, ?)", key, wanted.sku);
      this.#rows("UPDATE products SET inStock = inStock - 1 WHERE sku = ?", wanted.sku);
    }
    return { hold: key, item: wanted.name };
  }

  release(hold: string): void {
    for (const { sku } of this.#rows<{ sku: string }>(
      "DELETE FROM holds WHERE key = ? RETURNING sku",
      hold,
    )) {
      this.#rows("UPDATE products SET inStock = inStock + 1 WHERE sku = ?", sku);
    }
  }

  /** Returns false if the order has neither the status that it should have nor, as after a repeat, the new one. */
  changeStatus(customer: string, number: string, from: string, to: string): boolean {
    const query =
      "UPDATE orders SET status = ?4 WHERE customer = ?1 AND number = ?2 AND status IN (?3, ?4) RETURNING 1";
    return this.#rows(query, customer, number, from, to).length > 0;
  }

  totals(table: "orders" | "refunds", from: string, to: string): { count: number; total: number } {
    const amount = table === "orders" ? "total" : "amount";
    const query = `SELECT count(*) AS count, total(${amount}) AS total FROM ${table} WHERE day BETWEEN ? AND ?`;
    return (
      this.#rows<{ count: number; total: number }>(query, from, to)[0] ?? { count: 0, total: 0 }
    );
  }

  #refundFor(key: string): Refund | undefined {
    const query = `SELECT 'R-' || (5000 + id) AS refund, number AS "order", amount FROM refunds WHERE key = ?`;
    return this.#rows<Refund>(query, key)[0];
  }

  #rows<Row extends Record<string, SqlStorageValue>>(query: string, ...values: unknown[]): Row[] {
    const { sql } = this.ctx.storage;
    if (sql.exec("SELECT 1 FROM sqlite_master WHERE name = 'orders'").toArray().length === 0) {
      sql.exec(SCHEMA);
      for (const [table, rows] of Object.entries({ products: PRODUCTS, orders: ORDERS })) {
        for (const row of rows.map(Object.values)) {
          sql.exec(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`, ...row);
        }
      }
    }
    return sql.exec<Row>(query, ...values).toArray();
  }
}
