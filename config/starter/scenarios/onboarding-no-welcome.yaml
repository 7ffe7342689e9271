# yaml-language-server: $schema=../.schemas/scenario.json
title: A welcome letter that fails does not undo the onboarding
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM new_hires;
    DELETE FROM accounts;
    DELETE FROM hr_cases;
    DELETE FROM welcome_letters;
steps:
  - {tool: queue_welcome, fails: rejected}
  - {as: hua, say: 帮新员工王磊办入职，产品经理，1月11日到岗}
  - {as: hua, click: confirm}
  - wait: 1h
    expect:
      - status: partly_done
      - {database: company, sql: SELECT name FROM accounts, rows: [{name: 王磊}]}
