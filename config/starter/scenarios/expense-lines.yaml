# yaml-language-server: $schema=../.schemas/scenario.json
title: A claim with several lines is one payment of their total
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM payments;
    DELETE FROM payment_holds;
steps:
  - {as: mei, say: 打车86元，午餐120元}
  - {as: mei, say: 午餐改成110元}
  - {as: mei, click: confirm}
  - as: oliver
    click: approve
    expect:
      - status: done
      - database: company
        sql: SELECT amount, category FROM payments
        rows: [{amount: 196, category: other}]
