# yaml-language-server: $schema=../.schemas/scenario.json
title: While payments are down an operator is asked, and the claim is paid afterwards
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM payments;
    DELETE FROM payment_holds;
    UPDATE budgets SET amount = 100000;
steps:
  - {tool: pay, fails: unreachable}
  - {as: mei, say: 报销打车费86元}
  - {as: mei, click: confirm}
  - {as: oliver, click: approve}
  - wait: 1h
    expect:
      - {to: sam, card: escalation, actions: retry}
      - {database: company, sql: SELECT * FROM payments, rows: []}
  - mend: pay
  - as: sam
    click: retry
    expect:
      - {to: mei, text: 已付款}
      - database: company
        sql: SELECT person, amount FROM payments
        rows: [{person: mei, amount: 86}]
