# yaml-language-server: $schema=../.schemas/workflow.json
name: leave
title: {en: Leave, zh: 请假}
owner: hr

examples:
  - 下周一请假三天
  - 我要请假
  - 明天下午请半天事假
  - 申请年假，1月4日到6日
  - 身体不舒服，今天请一天病假
  - 想休几天假，从周三到周五
  - 家里有事，后天不能来上班
  - 帮我提交一个休假申请
  - 周五休息一天
  - 上周末加班了，周一调休
  - 请个假，下周二去医院
  - 明天下午2点到4点请假
  - 请2小时假
  - 补上周三的病假
  - off from 4 to 6 January
  - I want to request leave
  - Book me a holiday from Monday to Wednesday
  - Can I take Friday off?
  - I'm ill today and need a sick day
  - I'd like three days of annual leave starting next Monday
  - Please put in a personal day for tomorrow afternoon
  - I need some time off next week
  - I'll be out of the office on vacation on Thursday
  - Taking PTO on the 18th
  - Annual leave next week, travelling to Spain
  - Two hours off tomorrow from 3pm
  - I was off sick yesterday
# A * stands for a date or a length of time.
keywords: [请假, 休假, 个假, 的假, 假请, 年假, 病假, 事假, 年休, 调休, 婚假, 产假, 丧假, 想休, 要休, "休*",
           annual leave, sick leave, personal leave, unpaid leave, of leave, for leave, as leave, my leave, book leave,
           take leave, request leave, leave request, sick day, sick days, personal day, holiday request, as sick, pto,
           special leave, compassionate leave, bereavement leave, marriage leave, 陪产假, 特殊假,
           vacation, as holiday, of holiday, paternity leave, maternity leave, parental leave, in lieu, toil, a/l,
           "al *", "al on *", "* holiday", "holiday on *",
           book holiday, time off, off sick, day off, days off, week off, morning off, afternoon off,
           "* off", "off *", "off on *", "off from *", "leave for *", "leave from *", "holiday *", "holiday from *"]
not_examples:
  - 我还有几天年假
  - 请假流程是什么
  - 不请假了
  - 元旦放假几天
  - 假期愉快
  - 明天下午开会
  - 中午午休一小时
  - How much leave do I have left?
  - Is Friday a bank holiday?
  - I had a lovely holiday

scopes: [leave.read, leave.write]

inputs:
  period:
    type: period
    looks: future
    strict: false  # The check below decides which days in the past are accepted.
    working_days: true
    hours_per_day: 8
    label: {en: When, zh: 时间}
    ask: {en: "Which days?", zh: 请哪几天？}
  kind:
    type: term
    of: LeaveKind  # in rules/leave.ttl
    default: annual
    label: {en: Kind, zh: 类型}
    ask: {en: "Which kind of leave?", zh: 请哪种假？}

checks:
  - expect: period.days_ahead >= 0 or kind == "sick"
    ask: period
    refuse:
      en: That has already passed. Only sick leave can be entered afterwards.
      zh: 这个时间已经过去了，只有病假可以事后补。

duplicate_when_same: [period]

tasks:
  check_balance:
    title: {en: Check the balance, zh: 检查余额}
    because: {en: "Leave must fit in the year's allowance, in the office's working days.", zh: 请假不能超过当年额度，按所在办公室的工作日计算。}
    tool: leave_balance
    args:
      person: "{{ requester.id }}"
      kind: "{{ kind }}"
      starts: "{{ period.start }}"
      ends: "{{ period.end }}"
    checks:
      - expect: period.days > 0
        refuse: {en: "There is no working day in that time.", zh: 这段时间没有工作日，无需请假。}
      - expect: result.overlapping == 0
        refuse: {en: "You already have leave booked in that time.", zh: 这段时间你已经请过假了。}
        recheck: "{{ requester.id }}"
      - expect: period.days - period.days_next_year <= result.remaining
        refuse:
          en: "That is more than you have left ({{ result.remaining }} days)."
          zh: "{{ kind }}余额不足，还剩 {{ result.remaining }} 天。"
        recheck: "{{ requester.id }}"
      - expect: period.days_next_year <= result.remaining_next_year
        refuse:
          en: "That is more than you have left for the new year ({{ result.remaining_next_year }} days)."
          zh: "新一年的余额不足，还剩 {{ result.remaining_next_year }} 天。"
        recheck: "{{ requester.id }}"

  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: All leave needs a manager's approval., zh: 所有请假都需要主管审批。}
    approver: manager
    after: check_balance

  book_leave:
    title: {en: Booking, zh: 登记假期}
    because: {en: Approved leave is booked., zh: 审批通过后登记假期。}
    tool: book_leave
    after: manager_approval
    args:
      person: "{{ requester.id }}"
      kind: "{{ kind }}"
      starts: "{{ period.start }}"
      ends: "{{ period.end }}"
      days: "{{ period.days }}"
      days_next_year: "{{ period.days_next_year }}"

done: {en: Your leave is approved and booked., zh: 你的请假已通过审批并登记。}

cancel:
  keywords: [销假, 销个假, 销一下假]
  tasks:
    manager_approval:
      title: {en: Manager's approval, zh: 主管审批}
      because: {en: Cancelling leave gives its days back., zh: 销假后假期额度会退回。}
      approver: manager
    cancel_leave:
      title: {en: Giving the days back, zh: 退回假期}
      tool: cancel_leave
      after: manager_approval
      args: {booking: "{{ original.keys.book_leave }}", person: "{{ requester.id }}"}
  done: {en: "Your leave is cancelled, and you have the days back.", zh: 已销假，假期额度已退回。}
