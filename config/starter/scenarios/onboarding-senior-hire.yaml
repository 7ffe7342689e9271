# yaml-language-server: $schema=../.schemas/scenario.json
title: A senior algorithm hire from overseas, at a quarter's end, meets all three rules
now: 2026-12-15T10:00+08:00
setup:
  company: |
    DELETE FROM new_hires;
    DELETE FROM accounts;
    DELETE FROM hr_cases;
    DELETE FROM welcome_letters;
steps:
  - as: hua
    say: 帮新员工王磊办入职，高级算法工程师，海外硕士，3月29日到岗
  - as: hua
    click: confirm
    expect:
      - {to: jun, card: approval, text: 王磊}
      - {called: create_account, times: 0}
  - as: jun
    click: approve
    expect:
      - {to: hua, text: 入职已办妥}
      - {called: create_account, with: {name: 王磊, active_from: 2027-03-29}}
      - database: company
        sql: SELECT subject FROM hr_cases ORDER BY subject
        rows: [{subject: degree}, {subject: insurance}]
