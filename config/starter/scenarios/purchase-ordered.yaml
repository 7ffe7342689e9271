# yaml-language-server: $schema=../.schemas/scenario.json
title: A purchase above 100,000 CNY is ordered once the CEO has approved it too
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM purchase_orders;
steps:
  - as: mei
    say: 采购3台示波器，45000元一台，走CC100
    expect:
      - {to: mei, card: confirmation, text: [示波器, "135,000", CEO 审批]}
  - {as: mei, say: 再加5个探头，200元一个}
  - {as: mei, click: confirm}
  - {as: oliver, click: approve}
  - {as: jun, click: approve}
  - as: wei
    click: approve
    values: {account_code: "6602", total: 130000元}
    expect:
      - {to: grace, card: approval, text: "130,000"}
  - as: grace
    click: approve
    expect:
      - status: done
      - database: company
        sql: SELECT total, cost_centre, account_code FROM purchase_orders
        rows: [{total: 130000, cost_centre: CC100, account_code: "6602"}]
