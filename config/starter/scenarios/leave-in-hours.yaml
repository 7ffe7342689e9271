# yaml-language-server: $schema=../.schemas/scenario.json
title: Two hours of leave cost a quarter of a day
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM leave_bookings;
    UPDATE leave_allowances SET days = 20 WHERE kind = 'annual';
steps:
  - as: mei
    say: 请2小时假
    expect:
      - {to: mei, card: clarification}
  - as: mei
    say: 明天下午2点
    expect:
      - {to: mei, card: confirmation, text: "14:00–16:00"}
  - {as: mei, click: confirm}
  - as: oliver
    click: approve
    expect:
      - database: company
        sql: SELECT starts, ends, days FROM leave_bookings
        rows: [{starts: "2026-12-16T14:00:00", ends: "2026-12-16T16:00:00", days: 0.25}]
