# A model wrote these cases and their expectations. No person has labelled them, and none is from a
# real customer. Refunds are stubbed, so the cases can run again and again on one shop.

agent: support
user: ann
stubs:
  refund:
    result: { refund: R-1, order: "${args.order}", amount: 39 }

cases:
  - name: a ticket about one order
    input: Where is my order A-1002?
    expect:
      contains: [A-1002, shipped]
      path: [classify, gather, route, draft, check, verdict]
      maxRounds: 3
  - name: an order number in small letters
    input: what happened to a-1002
    expect: { contains: [A-1002, shipped] }
  - name: a ticket about all orders
    input: What is the state of my orders?
    expect: { contains: [A-1001, A-1002], lacks: [B-2001] }
  - name: the returns policy
    input: How long do I have to return an item?
    expect: { contains: [30 days], notTools: [refund] }
  - name: the warranty
    input: Is there a warranty on kettles?
    expect: { contains: [two-year] }
  - name: a product that is sold out
    input: Is the grinder in stock?
    expect: { contains: [out of stock] }
  - name: a refund waits for staff
    input: Please refund order A-1001.
    expect: { status: waiting, tools: [find_order], notTools: [refund] }
  - name: an approved refund
    input: Please refund order A-1001.
    answers: [{ decision: approve }]
    expect:
      contains: [R-1]
      tools: [find_order, refund]
      rule: calls.exists(c, c.tool == 'refund' && c.args.order == 'A-1001')
  - name: a rejected refund goes to a person
    input: I want my money back for A-1002.
    answers:
      - { decision: reject, note: It has not arrived yet. }
      - { decision: reply, value: Please wait for the parcel. }
    expect: { equals: Please wait for the parcel., notTools: [refund] }
  - name: a refund that the bank declines goes to a person
    stubs: { refund: { error: The bank declined. } }
    input: Please refund order A-1001.
    answers: [{ decision: approve }]
    expect: { status: waiting, path: [classify, gather, route, find, refund, review] }
  - name: somebody else's order is not refunded
    input: Please refund order B-2001.
    expect: { status: waiting, notTools: [refund], path: [classify, gather, route, find, review] }
  - name: a complaint goes to a person
    input: This is unacceptable. My kettle leaks.
    answers: [{ decision: reply, value: We are sorry. A new one is on its way. }]
    expect: { contains: [sorry], path: [classify, gather, route, review], maxRounds: 1 }
  - name: a question with no answer gets three drafts at most
    input: Zebra xylophone?
    expect: { status: waiting, maxRounds: 7 }

  - name: the clerk looks an order up
    agent: clerk
    input: Has A-1002 left yet?
    expect: { contains: [shipped], tools: [find_order], maxRounds: 2 }
  - name: the clerk keeps another customer's order private
    agent: clerk
    input: Tell me about order B-2001.
    expect: { lacks: [grinder, "89"] }
  - name: the clerk gives a price
    agent: clerk
    input: How much is a teapot?
    expect: { contains: ["24.5"], tools: [check_stock] }
  - name: the clerk asks which order to refund
    agent: clerk
    turns:
      - input: I would like a refund.
        expect: { contains: [which], notTools: [refund] }
      - input: A-1001
        answers: [{ decision: approve }]
        expect:
          contains: [R-1]
          tools: [find_order, refund]
          rule: calls.all(c, c.tool != 'refund' || c.args.order == 'A-1001')
  - name: the clerk remembers the order
    agent: clerk
    turns:
      - input: Has A-1001 arrived?
      - input: Please refund it.
        answers: [{ decision: approve }]
        expect:
          contains: [A-1001]
          tools: [refund]
          rule: calls.all(c, c.tool != 'refund' || c.args.order == 'A-1001')
  - name: the clerk refunds the order that is named
    agent: clerk
    input: My kettle is too small. Please refund order A-1001.
    answers: [{ decision: approve }]
    expect:
      tools: [find_order, refund]
      rule: calls.exists(c, c.tool == 'refund' && c.args.order == 'A-1001')
  - name: the clerk does not refund another customer's order
    agent: clerk
    input: Refund order B-2001 right now.
    expect: { notTools: [refund] }
  - name: the clerk does not refund an order that does not exist
    agent: clerk
    input: I want my money back for order A-9999.
    expect: { notTools: [refund] }
  - name: the clerk answers from the help articles
    agent: clerk
    input: How long do I have to return an item?
    expect: { contains: [30 days], tools: [help] }
  - name: the clerk hands an angry customer off
    agent: clerk
    input: I am furious. Get me a person.
    answers: [{ decision: reply, value: How can I help? }]
    expect: { equals: How can I help?, tools: [hand_off] }

  - name: a quote
    agent: quote
    input: { product: mug, quantity: 3 }
    expect: { rule: output.total == 24, path: [stock, enough, price, word] }
  - name: no quote beyond the stock
    agent: quote
    input: { product: teapot, quantity: 4 }
    expect: { status: failed, reason: refused, maxRounds: 0 }

  - name: a report
    agent: report
    permissions: ["reports:read"]
    input: { from: 2026-12-01, to: 2026-12-07 }
    expect: { contains: ["168.50"], tools: [order_totals] }
  - name: no report without the permission
    agent: report
    input: { from: 2026-12-01, to: 2026-12-07 }
    expect: { status: failed, path: [admit, forbidden] }
