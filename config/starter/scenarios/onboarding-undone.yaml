# yaml-language-server: $schema=../.schemas/scenario.json
title: An onboarding that is aborted takes its account back
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM new_hires;
    DELETE FROM accounts;
    DELETE FROM hr_cases;
    DELETE FROM welcome_letters;
steps:
  - {tool: open_hr_case, fails: unreachable}
  - {as: hua, say: 帮新员工王磊办入职，产品经理，3月29日到岗}
  - {as: hua, click: confirm}
  - wait: 1h
    expect:
      - {to: sam, card: escalation}
      - {database: company, sql: SELECT name FROM accounts, rows: [{name: 王磊}]}
  - as: sam
    click: abort
    expect:
      - status: failed
      - {called: remove_account, times: 1}
      - {called: queue_welcome, times: 0}
      - {database: company, sql: SELECT name FROM accounts, rows: []}
