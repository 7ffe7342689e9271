# yaml-language-server: $schema=../.schemas/scenario.json
title: Overtime is recorded, whether it is to come or has been worked
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM overtime
steps:
  - {as: mei, say: 今晚7点到10点加班}
  - {as: mei, click: confirm}
  - {as: oliver, click: approve}
  - {as: tom, say: worked 6-9pm yesterday}
  - {as: tom, click: confirm}
  - as: jun
    click: approve
    expect:
      - status: done
      # In UTC.
      - database: company
        sql: SELECT person, datetime(starts) AS starts, hours FROM overtime ORDER BY person
        rows:
          - {person: mei, starts: "2026-12-15 11:00:00", hours: 3}
          - {person: tom, starts: "2026-12-14 18:00:00", hours: 3}
