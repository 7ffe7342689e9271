# yaml-language-server: $schema=../.schemas/scenario.json
title: Only IT can ask for an erasure, and both the manager and HR must approve it
now: 2026-12-15T10:00+08:00
setup:
  company: INSERT OR REPLACE INTO customers (id, name) VALUES (10442, 'Customer B')
steps:
  - as: mei
    say: 删除用户 10442 的主数据
    expect:
      - status: rejected
  - {as: sam, say: 删除用户 10442 的主数据}
  - as: sam
    click: confirm
    expect:
      - {to: grace, card: approval, text: High risk}
      - {to: hua, card: approval}
  - as: grace
    click: approve
    expect:
      - {called: erase_customer, times: 0}
  - as: hua
    click: approve
    expect:
      - {to: sam, text: has been erased}
      - database: company
        sql: SELECT name FROM customers WHERE id = 10442 AND name IS NOT NULL
        rows: []
