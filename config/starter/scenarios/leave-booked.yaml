# yaml-language-server: $schema=../.schemas/scenario.json
title: Leave is booked in working days once the manager approves
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM leave_bookings;
    UPDATE leave_allowances SET days = 20 WHERE kind = 'annual';
steps:
  - as: tom
    say: off from 8 to 11 January
    expect:
      - {to: tom, card: confirmation, text: Annual leave}
  - as: tom
    click: confirm
    expect:
      - {to: jun, card: approval, text: Tom Price}
  - as: jun
    click: approve
    expect:
      - {to: tom, text: approved and booked}
      # A Friday and a Monday.
      - database: company
        sql: SELECT person, kind, days FROM leave_bookings
        rows: [{person: tom, kind: annual, days: 2}]
