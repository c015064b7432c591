// What the shop holds when it first opens. All of it is made up.

export const PRODUCTS = [
  { sku: "KETTLE-1", name: "kettle", price: 39, inStock: 12 },
  { sku: "TEAPOT-2", name: "teapot", price: 24.5, inStock: 3 },
  { sku: "GRINDER-3", name: "grinder", price: 89, inStock: 0 },
  { sku: "MUG-4", name: "mug", price: 8, inStock: 140 },
];

export const ORDERS = [
  {
    number: "A-1001",
    customer: "ann",
    sku: "KETTLE-1",
    total: 39,
    status: "delivered",
    day: "2026-12-01",
  },
  {
    number: "A-1002",
    customer: "ann",
    sku: "TEAPOT-2",
    total: 24.5,
    status: "shipped",
    day: "2026-12-04",
  },
  {
    number: "B-2001",
    customer: "bob",
    sku: "GRINDER-3",
    total: 89,
    status: "delivered",
    day: "2026-12-02",
  },
  {
    number: "C-3001",
    customer: "admin",
    sku: "MUG-4",
    total: 16,
    status: "delivered",
    day: "2026-12-03",
  },
  {
    number: "C-3002",
    customer: "admin",
    sku: "KETTLE-1",
    total: 39,
    status: "shipped",
    day: "2026-12-09",
  },
];
