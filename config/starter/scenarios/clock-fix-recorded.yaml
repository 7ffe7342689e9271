# yaml-language-server: $schema=../.schemas/scenario.json
title: A missed clock-out is recorded once its manager approves
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM punches
steps:
  - as: mei
    say: 昨天下班忘了打卡，18:30走的
    expect:
      - {to: mei, card: confirmation, text: "18:30"}
  - {as: mei, click: confirm}
  - as: oliver
    click: approve
    expect:
      - status: done
      # In UTC.
      - database: company
        sql: SELECT person, datetime(at) AS at FROM punches
        rows: [{person: mei, at: "2026-12-14 10:30:00"}]
