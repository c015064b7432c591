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
