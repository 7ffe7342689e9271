# yaml-language-server: $schema=../.schemas/workflow.json
name: overtime
title: {en: Overtime, zh: 加班申请}
owner: hr

examples:
  - 今晚7点到10点加班
  - 我要申请加班
  - 昨天晚上加班了，从6点半到9点
  - 周六上午9点到下午5点来公司加班
  - 补一个加班单，上周四19:00-22:00
  - 明晚要加个班，8点到11点，版本上线
  - 登记一下前天的加班，晚上七点开始三个小时
  - 昨晚从10点干到凌晨2点，记一下工时
  - 周日下午两点到六点值班，算加班
  - 帮我提交加班申请
  - worked 6-9pm yesterday
  - I need to log some overtime
  - Overtime tonight from 7 to 10
  - Staying late tonight, 6:30 to 9
  - Please record my overtime on Saturday, 9am to 1pm
  - I stayed late on Monday, 18:00 to 21:30
  - I'll be working late tomorrow, 6pm until 11pm, for the release
  - Put in three extra hours last Thursday from 7pm
  - Did OT last night 10pm-2am
  - Requesting approval to work this Sunday 10:00-16:00
  - Working 7-10 tonight, please log it
keywords: [加班, "加*的班", 加个班, 加了班, 加会班, 通宵, overtime, ot, extra hours, worked late, working late,
           work late, stayed late, working till, working until, staying late, stay late, "worked *", "worked from *",
           "worked on *", worked until, worked till]
not_examples:
  - 加班费怎么算
  - 今晚不加班了
  - 最近加班好累
  - 我这个月加了多少班
  - 今晚7点一起吃饭
  - How is overtime paid?
  - That worked, thanks
  - I'm working from home tomorrow

scopes: [attendance.write]

inputs:
  # With no `looks`, it may be past or to come, and the tense tells which.
  span:
    type: timespan
    nearest_day: true  # On a Wednesday, "Monday" is the last one and "Saturday" the coming one.
    after_work: true  # On a working day, "7 to 10" is in the evening.
    usual_hours: "07:00-20:00"
    label: {en: When, zh: 时间}
    ask: {en: "Which day, and from when to when?", zh: 哪天加班，从几点到几点？}

checks:
  - expect: span.hours <= 16
    refuse: {en: "That is more than 16 hours. Ask for each day by itself.", zh: 一次加班不能超过 16 小时，请按天分别申请。}

duplicate_when_same: [span]

tasks:
  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: All overtime needs a manager's approval., zh: 所有加班都需要主管审批。}
    approver: manager

  record_overtime:
    title: {en: Record, zh: 登记加班}
    because: {en: Approved overtime is recorded., zh: 审批通过后登记加班。}
    tool: record_overtime
    after: manager_approval
    args: {person: "{{ requester.id }}", starts: "{{ span.start }}", ends: "{{ span.end }}", hours: "{{ span.hours }}"}

done: {en: Your overtime is approved and recorded., zh: 你的加班已通过审批并登记。}
