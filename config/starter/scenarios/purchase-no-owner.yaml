# yaml-language-server: $schema=../.schemas/scenario.json
title: A purchase on a cost centre with no owner stops with a ticket
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM purchase_orders;
steps:
  - {as: tom, say: "buy 20 monitors at £180 each and 2 docks at £90 each, cost centre CC300"}
  - {as: tom, click: confirm}
  - as: jun
    click: approve
    expect:
      - {to: sam, card: escalation}
      - hears_nothing: [wei, priya]
      - database: company
        sql: SELECT total FROM purchase_orders
        rows: []
