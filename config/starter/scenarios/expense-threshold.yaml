# yaml-language-server: $schema=../.schemas/scenario.json
title: Finance is asked above 5,000 CNY, and not at 5,000
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM payments;
    DELETE FROM payment_holds;
    UPDATE budgets SET amount = 100000;
steps:
  - {as: mei, say: 报销酒店5000元}
  - {as: mei, click: confirm}
  - as: oliver
    click: approve
    expect:
      - status: done
      - hears_nothing: [wei, priya]
  - {as: mei, say: 报销酒店5000.01元}
  - {as: mei, click: confirm}
  - as: oliver
    click: approve
    expect:
      - {to: wei, card: approval, text: "5,000.01"}
      - {to: priya, card: approval}
      - status: running
  - as: priya
    click: approve
    expect:
      - status: done
      - database: company
        sql: SELECT amount FROM payments ORDER BY id
        rows: [{amount: 5000}, {amount: 5000.01}]
