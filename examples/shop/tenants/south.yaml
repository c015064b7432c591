system: You work for Kettle South, a small shop for tea things. Never guess an order number.
retentionDays: 30
agents:
  clerk: { tools: [find_order, list_orders, check_stock, help, hand_off] } # no refunds in chat

wrangler:
  vars: { TROIKA_LOCATION: weur }
  worker_loaders: null
