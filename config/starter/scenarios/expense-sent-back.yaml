# yaml-language-server: $schema=../.schemas/scenario.json
title: A claim that finance sends back is corrected, and approved again from the start
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM payments
steps:
  - {as: tom, say: "Reimburse my hotel, £900"}
  - {as: tom, click: confirm}
  - {as: jun, click: approve}
  - as: priya
    click: send_back
    values: {reason: The invoice says £800}
    expect:
      - {to: tom, text: The invoice says £800}
  - {as: tom, say: £800}
  - as: tom
    click: confirm
    expect:
      - {to: jun, card: approval, text: £800.00}
      - {to: priya, card: approval, times: 0}
  - {as: jun, click: approve}
  - as: wei
    click: approve
    expect:
      - database: company
        sql: SELECT amount FROM payments
        rows: [{amount: 800}]
