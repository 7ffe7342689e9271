# yaml-language-server: $schema=../.schemas/scenario.json
title: Access needs the manager and IT, and ends two days after it is granted
now: 2026-12-15T10:00+08:00
setup:
  company: DELETE FROM access_grants
steps:
  - {as: tom, say: give me read access to the billing database for 2 days}
  - {as: tom, click: confirm}
  - {as: jun, click: approve}
  - wait: 1d
  - as: sam
    click: approve
    expect:
      - {to: tom, text: Access granted}
  - wait: 47h
    expect:
      - {called: revoke_access, times: 0}
  - wait: 1h
    expect:
      - status: done
      - database: company
        sql: SELECT person, system FROM access_grants WHERE revoked_by IS NOT NULL
        rows: [{person: tom, system: billing}]
