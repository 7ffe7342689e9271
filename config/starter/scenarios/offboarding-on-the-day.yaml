# yaml-language-server: $schema=../.schemas/scenario.json
title: A leaver's accounts are closed on their last evening, although the laptop is not back
now: 2027-03-24T10:00+00:00
setup:
  company: DELETE FROM closed_accounts
steps:
  - {as: hua, say: Tom's last day is 26 March}
  - as: hua
    click: confirm
    expect:
      - {to: jun, card: approval, text: Tom Price}
  - as: jun
    click: approve
    expect:
      - {to: sam, card: task}
  - wait: 55h
    expect:
      - {called: close_accounts, times: 0}
  - wait: 1h
    expect:
      - {database: company, sql: SELECT person FROM closed_accounts, rows: [{person: tom}]}
  - as: sam
    click: done
    values: {serial: C02XK1}
    expect:
      - status: done
