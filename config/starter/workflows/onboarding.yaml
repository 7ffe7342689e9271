# yaml-language-server: $schema=../.schemas/workflow.json
name: onboarding
title: {en: Onboarding, zh: 新员工入职}
owner: hr
role: hr

examples:
  - 帮新员工王磊办入职，高级算法工程师，海外硕士，3月29日到岗
  - 办理入职
  - 新同事下周一入职，岗位是产品经理
  - 给新来的设计师办一下入职手续
  - 有位新人1月11日报到，做销售
  - 请为新招的软件工程师发起入职流程
  - 新入职一名会计，国内本科，2月1日上班
  - 候选人已接受offer，安排入职
  - Onboard a new software engineer, starting on 11 January
  - I need to onboard someone
  - We have a new hire joining as a product manager next Monday
  - Please set up a new starter, a designer with an overseas degree
  - Start onboarding for our new accountant, whose first day is 1 February
  - New joiner in sales, start date 15 March
  - Register a new employee
keywords: [入职, 到岗, 报到, 新员工, onboard, onboarded, onboarding, new hire, new starter, new joiner, new employee,
           hired, joins as, joining as, joins us, joining us, starts as, starting as, first day]
not_examples:
  - 入职需要准备什么材料
  - 新同事人很好
  - 我们在招算法工程师
  - What is the onboarding process?
  - The new designer is great

scopes: [staff.write, accounts.write, mail.write]

inputs:
  name:
    type: name
    label: {en: Name, zh: 姓名}
    ask: {en: "What is their name?", zh: 新员工叫什么名字？}
  position:
    type: term
    of: Position  # in rules/onboarding.ttl
    label: {en: Position, zh: 岗位}
    ask: {en: "Which position?", zh: 是什么岗位？}
  start_date:
    type: date
    looks: future
    label: {en: Starts, zh: 到岗日期}
    ask: {en: "When do they start?", zh: 哪天到岗？}
  degree:
    type: term
    of: Degree
    optional: true
    hinted_by: [大学, 学院, 毕业于, university, college, degree from, graduated]
    label: {en: Degree, zh: 学历}
    ask: {en: "Where was their degree earned?", zh: 学历是在哪里取得的？}

duplicate_when_same: [name, start_date]

# rules/onboarding.ttl adds an interview's confirmation and two checks.
tasks:
  hr_form:
    title: {en: HR form, zh: 入职登记}
    because: {en: Every new hire gets a record., zh: 每位新员工都要登记。}
    tool: hr_form
    args: {name: "{{ name }}", position: "{{ position }}", start_date: "{{ start_date }}", degree: "{{ degree }}"}

  create_account:
    title: {en: Account, zh: 开通账号}
    because: {en: Every new hire needs an account., zh: 每位新员工都需要账号。}
    tool: create_account
    after: hr_form
    args: {name: "{{ name }}", active_from: "{{ start_date }}"}

  welcome:
    title: {en: Welcome letter, zh: 欢迎信}
    because: {en: Every new hire is welcomed., zh: 每位新员工都会收到欢迎信。}
    tool: queue_welcome
    after: create_account
    on_failure: degrade
    args: {name: "{{ name }}", send_on: "{{ start_date }}"}

done:
  en: "{{ name }} is set up to start on {{ start_date }}."
  zh: "{{ name }} 的入职已办妥，{{ start_date }} 到岗。"
