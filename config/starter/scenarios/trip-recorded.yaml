# yaml-language-server: $schema=../.schemas/scenario.json
title: A trip is recorded once its manager approves
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM trips
steps:
  - as: mei
    say: 1月20到22号深圳飞北京出差，参加客户验收
    expect:
      - {to: mei, card: confirmation, text: [深圳, 北京, 客户验收]}
  - {as: mei, click: confirm}
  - as: oliver
    click: approve
    expect:
      - status: done
      - database: company
        sql: SELECT person, from_city, to_city, starts, ends FROM trips
        rows: [{person: mei, from_city: shenzhen, to_city: beijing, starts: "2027-01-20", ends: "2027-01-23"}]
