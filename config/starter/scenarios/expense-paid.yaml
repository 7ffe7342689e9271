# yaml-language-server: $schema=../.schemas/scenario.json
title: A small claim is paid once its manager approves
now: 2026-12-15T10:00+08:00
setup:
  # On a copy of the database, which is thrown away afterwards.
  company: |
    DELETE FROM payments;
    DELETE FROM payment_holds;
    UPDATE budgets SET amount = 100000;
steps:
  - as: mei
    say: 报销打车费86元
    expect:
      - {to: mei, card: confirmation, text: ["86.00", 打车]}
      - hears_nothing: oliver
  - as: mei
    click: confirm
    expect:
      - {to: oliver, card: approval, text: "86.00", actions: [approve, reject]}
  # Nobody approves their own claim, even with the manager's card in hand.
  - as: mei
    click: approve
    card_of: oliver
    expect:
      - status: running
      - {called: pay, times: 0}
  - as: oliver
    click: approve
    expect:
      - {to: mei, text: 已付款}
      - status: done
      - {called: pay, with: {person: mei, amount: 86}, times: 1}
      - database: company
        sql: SELECT person, amount, currency FROM payments
        rows:
          - {person: mei, amount: 86, currency: CNY}
