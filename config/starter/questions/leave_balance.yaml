# yaml-language-server: $schema=../.schemas/question.json
name: leave_balance
title: {en: Your leave this year, zh: 今年的假期余额}

# A message is answered only if these phrases and keywords, or a term, account for each word of its question.
phrases:
  - How many leave days do I have left?
  - How many days do I have left?
  - What's my holiday balance?
  - What's my balance?
  - How much annual leave is left?
  - How many hours of leave are left?
  - How many more days off can I take?
  - How much of my leave allowance is still available to book or use?
  - Have I used up my holiday entitlement?
  - What's my remaining entitlement?
  - 我还有多少假
  - 年假还剩几天
  - 查一下假期余额
  - 我还能休几天
  - 我的假期额度用完了吗
  - 年假还剩多少小时
  - 剩余的休假天数
keywords: [vacation, pto, hols, al, time off, paid leave, paid holiday, 带薪假, 带薪年假]

scopes: [leave.read]

inputs:
  # With no default, a question that names no kind gets them all.
  kind: {type: term, of: LeaveKind, label: {en: Kind, zh: 类型}}
# Special leave is many kinds in one, so its balance would say nothing true about any of them.
only: {kind: [annual, sick, personal]}

tool: leave_balance
args: {person: "{{ requester.id }}", kind: "{{ kind }}", starts: "{{ today }}", ends: "{{ today }}"}

answer:
  en: "{{ kind }}: {{ result.remaining }} {{ 'day' if result.remaining == 1 else 'days' }} left."
  zh: "{{ kind }}还剩 {{ result.remaining }} 天。"
