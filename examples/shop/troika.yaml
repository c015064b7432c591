system: You work for Kettle & Co, a small shop for tea things. Never guess an order number.
redact: [email, card]
redactInput: [card]
channels:
  mail: { type: email, agent: clerk, from: help@shop.example, name: Kettle & Co }
visitors:
  daily: { tokens: 2000000 }

models:
  main:
    baseUrl: ${env.MODEL_URL}
    model: ${env.MODEL_NAME}
    apiKey: ${env.?MODEL_KEY.orValue("")}

knowledge:
  help: # `npm start` fills it from the folder help/
    description: Searches the help articles on returns, shipping, opening hours, warranty and payment.
    results: 3

define:
  order: "last('find_order', {'number': args.order})"

tools:
  find_order:
    show:
      title: Order ${result.number}
      item: ${result.item}
      status: ${result.status}
      ordered: ${result.day}
  refund: # written in plugin.ts; this adds the shop's rules
    approval: staff
    grounded: [order] # the number must come from the customer or from our own records
    approvalMessage: Refund order ${args.order} in full? It is ${order.total} USD for the ${order.item}.
    require:
      - rule: order.number == args.order
        message: Look the order up with find_order, by this very number, before you refund it.
    caps:
      order_total: # holds across all chats
        per: ${order.number}
        amount: ${order.total}
        max: ${order.total}
        message: That order is already refunded.
  send_exchange:
    approval: user
    approvalMessage: We have set the new item aside. Shall we exchange order ${args.order}?
  start_return:
    approval: user
    approvalMessage: Shall we send a courier for order ${args.order}?
  view_cart: # these two run in the customer's browser: see storefront.html
    client: true
    description: Shows what is in the customer's cart.
  add_to_cart:
    client: true
    effect: write
    approval: none
    description: Puts a product in the customer's cart. Check that it is in stock first.
    parameters:
      type: object
      properties:
        product: { enum: [kettle, teapot, grinder, mug] }
        quantity: { type: integer, minimum: 1, maximum: 99 }
      required: [product, quantity]

schedules:
  weekly:
    cron: 0 9 * * 1
    timeZone: Europe/London
    agent: report
    permissions: [reports:read]
    input:
      from: ${string(now - duration('168h')).substring(0, 10)}
      to: ${string(now - duration('24h')).substring(0, 10)}

agents:
  clerk:
    model: main
    public: true
    visitors: true
    files: true
    description: Chats about orders, stock and returns, and can refund.
    instructions: You are the clerk. Use your tools to help the customer, and answer briefly.
    tools:
      - find_order
      - list_orders
      - check_stock
      - help
      - refund
      - exchange
      - start_return
      - view_cart
      - add_to_cart
      - ask_user
      - hand_off
    whileWaiting: answer # it goes on chatting while a refund waits for staff

  classifier:
    model: main
    instructions: You are the classifier. Say what kind of ticket this is, and any order number in it.
    output:
      type: object
      properties:
        kind: { enum: [question, refund, complaint] }
        order: { type: [string, "null"] }
      required: [kind, order]

  writer:
    model: main
    instructions: You are the writer. Reply to the ticket in a few sentences, from the facts alone.

  checker:
    model: main
    instructions: You are the checker. Pass the reply only if it answers the ticket and the facts bear it out.
    output:
      type: object
      properties: { pass: { type: boolean }, reason: { type: string } }
      required: [pass, reason]

  quoter:
    model: main
    instructions: You are the quoter. Word this quote for the customer. Change no number.

  planner:
    model: main
    instructions: You are the planner. List the headings of a weekly report for the shop's owner.

  reporter:
    model: main
    instructions: You are the reporter. Write the report by the plan. Say so where a source is null.

graphs:
  support:
    public: true
    description: Answers a support ticket, or passes it to a person.
    input: { type: string, minLength: 1 }
    limits: { modelCalls: 12 }
    start: classify
    nodes:
      classify: { agent: classifier, next: gather }
      gather:
        parallel:
          help: { tool: help, input: { query: "${input}" } }
          orders: { tool: list_orders }
          stock: { tool: check_stock, input: { product: "${input}" }, optional: true }
        next: route
      route:
        switch:
          - { when: state.classify.kind == 'complaint', next: review }
          - { when: state.classify.kind == 'refund' && state.classify.order != null, next: find }
          - { next: draft }
      find:
        tool: find_order
        input: { number: "${state.classify.order}" }
        next: refund
        onError: review
      refund:
        tool: refund
        input: { order: "${state.find.number}" }
        next: draft
        onError: review
      draft:
        agent: writer
        input:
          ticket: ${input}
          facts: ${state.gather}
          refund: ${state.?refund.orValue(null)}
          feedback: ${state.?check.?reason.orValue(null)}
        as: reply
        maxVisits: 3
        onMaxVisits: review
        onError: review
        next: check
      check:
        agent: checker
        input:
          ticket: ${input}
          facts: ${state.gather}
          refund: ${state.?refund.orValue(null)}
          reply: ${state.reply}
        onError: review
        next: verdict
      verdict:
        switch:
          - { when: state.check.pass, next: end }
          - { next: draft }
      review:
        human: Write the reply to this ticket.
        input:
          ticket: ${input}
          refund: >-
            ${visits.refund > 0 && !has(state.refund) ? dyn(error.message) : state.?refund.orValue(null)}
          draft: ${state.?reply.orValue(null)}
          facts: ${state.gather}
        output: { type: string, minLength: 1 }
        as: reply
    output: ${state.reply}

  # The only way to the quoter leads through the stock check, and the price is worked out here.
  quote:
    public: true
    description: Quotes a price, if the goods are in stock.
    input:
      type: object
      properties:
        { product: { type: string, minLength: 1 }, quantity: { type: integer, minimum: 1 } }
      required: [product, quantity]
    start: stock
    nodes:
      stock: { tool: check_stock, input: { product: "${input.product}" }, next: enough }
      enough:
        switch:
          - {
              when: "size(state.stock) == 1 && state.stock[0].inStock >= input.quantity",
              next: price,
            }
          - { next: refuse }
      refuse: { fail: "We cannot supply ${input.quantity} of ${input.product} at present." }
      price:
        value:
          product: ${state.stock[0].name}
          quantity: ${input.quantity}
          total: ${state.stock[0].price * input.quantity}
        next: word
      word: { agent: quoter, input: "${state.price}" }
    output: { total: "${state.price.total}", text: "${state.word}" }

  # If the customer declines, presses Stop or cannot have the pickup, what was done is taken back.
  exchange:
    description: Exchanges one of the customer's delivered orders for another product.
    input:
      type: object
      properties: { order: { type: string }, product: { type: string, minLength: 1 } }
      required: [order, product]
    start: find
    nodes:
      find: { tool: find_order, input: { number: "${input.order}" }, next: eligible }
      eligible:
        switch:
          - { when: state.find.status == 'delivered', next: hold }
          - { next: refuse }
      refuse:
        { fail: "Order ${state.find.number} is ${state.find.status}, so it cannot be exchanged." }
      hold:
        tool: hold_item
        input: { product: "${input.product}" }
        undo: { tool: release_item, input: { hold: "${result.hold}" } }
        next: pickup
      pickup:
        tool: book_pickup
        input: { order: "${state.find.number}" }
        undo: { tool: cancel_pickup, input: { order: "${result.order}" } }
        next: send
      send: { tool: send_exchange, input: { order: "${state.find.number}" } }
    output: We will fetch order ${state.find.number}, and send you a ${state.hold.item}.

  report:
    description: Writes the weekly report.
    input:
      type: object
      properties: { from: { type: string, format: date }, to: { type: string, format: date } }
      required: [from, to]
    start: admit
    nodes:
      admit:
        switch:
          - { when: "!('reports:read' in user.permissions)", next: forbidden }
          - when: >-
              input.from > input.to ||
              timestamp(input.to + 'T00:00:00Z') - timestamp(input.from + 'T00:00:00Z') > duration('144h')
            next: bad_dates
          - { next: plan }
      forbidden: { fail: You may not read reports. }
      bad_dates: { fail: "A report covers one to seven days, from first to last." }
      plan: { agent: planner, next: query }
      query:
        parallel:
          stock: { tool: check_stock, optional: true }
          orders: { tool: order_totals, input: "${input}", optional: true }
          payments: { tool: payment_totals, input: "${input}", optional: true }
        next: mend
      mend:
        map: [stock, orders, payments]
        do:
          graph: retry_source
          input: { source: "${item}", found: "${state.query[item]}", period: "${input}" }
        next: write
      write:
        agent: reporter
        input:
          period: ${input}
          plan: ${state.plan}
          stock: ${state.mend[0]}
          orders: ${state.mend[1]}
          payments: ${state.mend[2]}

  retry_source:
    description: Gives a source's data, asking twice more if it has failed. Null if it stays down.
    start: needed
    nodes:
      needed:
        switch:
          - { when: input.found != null, next: as_found }
          - { next: wait }
      as_found: { value: "${input.found}" }
      wait: { sleep: 1, maxVisits: 2, onMaxVisits: as_found, next: which }
      which:
        switch:
          - { when: input.source == 'stock', next: stock }
          - { when: input.source == 'orders', next: orders }
          - { next: payments }
      stock: { tool: check_stock, onError: wait }
      orders: { tool: order_totals, input: "${input.period}", onError: wait }
      payments: { tool: payment_totals, input: "${input.period}", onError: wait }
