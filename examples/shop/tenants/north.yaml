# Only what differs from ../troika.yaml. Secrets go in north.env, which git ignores.
system: You work for Kettle North, a small shop for tea things. Never guess an order number.
cors: [https://north.example]
