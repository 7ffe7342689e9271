# yaml-language-server: $schema=../.schemas/workflow.json
name: offboarding
title: {en: Offboarding, zh: 员工离职}
owner: hr
role: hr

# An HR system can start it too: see `webhooks` in errand.yaml.
examples:
  - Tom's last day is 26 March
  - I need to offboard someone
  - Start offboarding for Priya, leaving on 30 June
  - Oliver has resigned and leaves the company next Friday
  - Sam is leaving us at the end of the month
  - Process a leaver, Tom Price, final day 15 February
  - Priya handed in her notice, her last working day is the 28th
  - Please close Oliver's accounts when his contract ends on 31 January
  - Tom quit, he finishes on Friday
  - 林梅3月26日离职
  - 办理离职
  - 给周军办一下离职手续，最后工作日是下周五
  - 张伟辞职了，做到这个月底
  - 有位同事要走，发起离职流程
  - 林梅的最后一天是2月15日
  - 周军合同到期不续签，1月31日离开公司
  - 请为张伟办理退工，6月30日生效
keywords: [离职, 辞职, 离任, 辞退, 退工, 最后工作日, 最后一天, 最后一个工作日, offboard, offboarded, offboarding,
           leaver, last day, last working day, final day, resigned, resigning, resignation, leaving the company,
           leaves the company, leaving us, is leaving on, leaves on, left the company, his notice, her notice,
           their notice, given notice, exit process, contract ends]
not_examples:
  - 离职流程是怎样的
  - 林梅今天请假了
  - 今天是报名的最后一天
  - What is the notice period?
  - Tom is leaving early today
  - Friday is the last day of the quarter

scopes: [accounts.write]

inputs:
  person:
    type: person
    may_have_left: true  # An HR system may send the news after the directory has it.
    label: {en: Who, zh: 员工}
    ask: {en: "Who is leaving?", zh: 哪位员工离职？}
  last_day:
    type: date
    looks: future
    strict: false  # A day that has passed will do too.
    cues: [until *, last day *, last working day *, final day *, 最后一天*, 最后工作日*, 做到*, 干到*, "*最后一天"]
    label: {en: Last day, zh: 最后工作日}
    ask: {en: "When is their last day?", zh: 最后工作日是哪天？}

duplicate_when_same: [person]

tasks:
  manager_approval:
    title: {en: Their manager's approval, zh: 其主管审批}
    because: {en: The leaver's own manager confirms the day., zh: 离职日期由该员工的主管确认。}
    approver: manager of person

  return_laptop:
    title: {en: Collect the laptop, zh: 回收电脑}
    because: {en: IT takes the laptop back., zh: 电脑由 IT 回收。}
    assignee: it
    after: manager_approval
    due: "{{ last_day }}"
    clock_of: person
    # A laptop that is late or lost must not keep the accounts open.
    on_failure: degrade
    fields:
      serial: {type: text, label: {en: Serial number, zh: 序列号}}

  close_accounts:
    title: {en: Close the accounts, zh: 关闭账号}
    because: {en: Accounts are closed on the evening of the last day., zh: 最后工作日下班后关闭账号。}
    tool: close_accounts
    after: manager_approval
    not_before: "{{ last_day }} 18:00"
    clock_of: person
    args: {person: "{{ person }}", last_day: "{{ last_day }}"}

done: {en: "The accounts of {{ person }} are closed.", zh: "{{ person }} 的账号已关闭。"}
