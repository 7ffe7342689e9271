# yaml-language-server: $schema=../.schemas/workflow.json
name: it_ticket
title: {en: IT support, zh: IT 报修}

# People report a fault as news or as a complaint, so the examples do too.
examples:
  - VPN keeps dropping since this morning
  - I need to raise an IT ticket
  - My laptop won't turn on
  - I can't log in to my email
  - The printer on the third floor is jammed
  - Wifi is really slow today
  - Outlook crashes every time I open it
  - My monitor is broken, the screen flickers
  - I forgot my password and I'm locked out of my account
  - The projector in the meeting room isn't working
  - I can't access the shared drive
  - Can someone from IT look at my keyboard? It stopped working
  - The CRM is down, I just get an error
  - 电脑蓝屏了
  - 我要报修
  - VPN连不上
  - 打印机卡纸了，打不出来
  - 邮箱登录不了，提示密码错误
  - 网络特别慢，一直掉线
  - 笔记本开不了机，麻烦IT来看一下
  - 会议室的投影仪坏了
  - 显示器不亮了
  - 系统打不开，一直报错
  - 账号被锁了，帮我重置密码
  - 鼠标没反应
  - 网怎么又断了？
keywords: [报修, 报障, 故障, 蓝屏, 黑屏, 死机, 卡死, 闪退, 坏了, 连不上, 登不上, 登不了, 登录不了, 打不开, 开不了机, 上不了网, 用不了, 断网, 掉线,
           报错, 没反应, 卡纸, 失灵, 重置密码, 忘记密码, it ticket, it support, helpdesk, help desk, broken, not working,
           "isn't working", "doesn't work", stopped working, is down, crashed, crashes, crashing, frozen, freezes,
           freezing, blue screen, locked out, password, wifi, wi-fi, vpn, printer, laptop, computer, error]
not_examples:
  - 电脑已经修好了
  - 网络没问题了
  - wifi密码是多少
  - 空调坏了
  - 我的车坏了
  - My laptop is fine now, thanks
  - What is the wifi password?
  - The coffee machine is broken
  - I can't make it today

inputs:
  problem:
    type: text
    takes: message
    label: {en: Problem, zh: 问题}
    ask: {en: "What is wrong?", zh: 遇到了什么问题？}

tasks:
  fix:
    title: {en: Fix, zh: 处理故障}
    because: {en: Someone in IT takes each ticket., zh: 每个报修都由 IT 同事处理。}
    assignee: it
    due: 2d
    fields:
      resolution: {type: text, label: {en: Resolution, zh: 处理结果}}

done: {en: "IT has closed your ticket: {{ tasks.fix.resolution }}", zh: "你的报修已处理：{{ tasks.fix.resolution }}"}
