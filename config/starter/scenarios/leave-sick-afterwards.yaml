# yaml-language-server: $schema=../.schemas/scenario.json
title: Only sick leave can be entered for a day that has passed
now: 2026-12-15T10:00Z
setup:
  company: |
    DELETE FROM leave_bookings;
    UPDATE leave_allowances SET days = 10 WHERE kind = 'sick';
steps:
  - as: tom
    say: Please record annual leave for yesterday
    expect:
      - {to: tom, card: clarification, text: Only sick leave}
  - {as: tom, say: cancel}
  - as: tom
    say: I was off sick yesterday
    expect:
      - {to: tom, card: confirmation, text: Mon 14 Dec 2026}
  - {as: tom, click: confirm}
  - as: jun
    click: approve
    expect:
      - database: company
        sql: SELECT person, kind, starts, days FROM leave_bookings
        rows: [{person: tom, kind: sick, starts: "2026-12-14", days: 1}]
