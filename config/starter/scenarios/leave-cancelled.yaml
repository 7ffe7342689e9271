# yaml-language-server: $schema=../.schemas/scenario.json
title: Booked leave is given back once the manager agrees to cancel it
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM leave_bookings;
steps:
  - {as: mei, say: 下周一请一天年假}
  - {as: mei, click: confirm}
  - {as: oliver, click: approve}
  - as: mei
    say: 销假
    expect:
      - {to: mei, card: confirmation, text: 年假}
  - as: mei
    click: confirm
    expect:
      - {to: oliver, card: approval, text: Cancellation}
      - {called: cancel_leave, times: 0}
  - as: oliver
    click: approve
    expect:
      - {to: mei, text: 已销假}
      - {database: company, sql: SELECT person FROM leave_bookings, rows: []}
