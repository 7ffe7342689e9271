# yaml-language-server: $schema=../.schemas/scenario.json
title: A payment whose answer is lost is repeated, and made only once
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM payments;
    DELETE FROM payment_holds;
    UPDATE budgets SET amount = 100000;
steps:
  - {tool: pay, fails: timeout, went_through: true, times: 1}
  - {as: mei, say: 报销打车费86元}
  - {as: mei, click: confirm}
  - {as: oliver, click: approve}
  - wait: 10m
    expect:
      - status: done
      - {called: pay, times: 2}
      - database: company
        sql: SELECT person, amount FROM payments
        rows: [{person: mei, amount: 86}]
