# yaml-language-server: $schema=../.schemas/workflow.json
name: clock_fix
title: {en: Missed clock-in or clock-out, zh: 补卡申请}
owner: hr

examples:
  - 昨天下班忘了打卡，18:30走的
  - 我要补卡
  - 今天早上忘打卡了，8点55到的
  - 补一下上周五的上班卡，9:00
  - 周一漏打卡，晚上7点下班
  - 早上考勤机没识别上，我九点就到了
  - 前天下班没打卡，六点半离开公司
  - 帮我补个签到，昨天上午8:50
  - 3号缺卡，实际18:05下班
  - 手机没电打不了卡，今天9点02到公司的
  - I forgot to clock out yesterday, I left at 6:30pm
  - I need to fix a missed punch
  - Forgot to clock in this morning, got here at 8:55
  - Missed my clock-in on Monday, it should be 9am
  - I didn't badge out last Friday, left at 17:45
  - Please correct my attendance for yesterday, I arrived at 9:10
  - The reader didn't register my swipe today at 8:40
  - Forgot to sign in on Thursday, I was there at 9am
  - My timesheet is missing the punch at 9 yesterday morning
  - Couldn't clock in today, I started at 08:30
keywords: [补卡, 打卡, 漏卡, 缺卡, 补签, 个卡, 打上卡, 上班卡, 下班卡, 考勤, 签到, 签退, 刷卡, clock in, clock out,
           clock-in, clock-out, clocked in, clocked out, clocking, clock on, clock off, clocked on, clocked off,
           clock fix, punch, badge in, badge out, swipe in, swipe out, forgot to sign, forgot to check, tap in, tap out,
           attendance]
not_examples:
  - 每个月可以补几次卡
  - 我已经打卡了
  - 打卡成功
  - 几点之前要打卡
  - 我先下班了
  - 我到公司了
  - What time do I have to clock in?
  - I'm leaving at 6 today
  - I'll be in at 10

scopes: [attendance.write]

inputs:
  at:
    type: datetime
    looks: past
    usual_hours: "07:00-20:00"
    label: {en: Time, zh: 打卡时间}
    ask: {en: "Which day, and at what time?", zh: 要补哪天几点的卡？}

duplicate_when_same: [at]

tasks:
  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: A manager vouches for a time that the clock did not record., zh: 补卡需要主管确认。}
    approver: manager

  record_punch:
    title: {en: Record, zh: 登记补卡}
    because: {en: An approved time is recorded., zh: 审批通过后补记考勤。}
    tool: record_punch
    after: manager_approval
    args: {person: "{{ requester.id }}", at: "{{ at }}"}

done: {en: Your attendance has been corrected., zh: 你的补卡已通过审批并登记。}
