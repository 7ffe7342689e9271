# yaml-language-server: $schema=../.schemas/workflow.json
name: it_ticket
title: {en: IT support, zh: IT 报修}

# People report a fault as news or as a complaint, so the examples do too.
examples:
  - VPN keeps dropping since this morning
  - I need to raise an IT ticket
  - My laptop is broken
  - My PC won't turn on
  - I can't log in
  - The printer is jammed and I can't print
  - The wifi is really slow
  - No internet at my desk
  - Analytics is down again
  - Outlook crashes every time I open it
  - My monitor flickers and the screen goes black
  - I forgot my password and I'm locked out of my account
  - The projector in the meeting room isn't working
  - I can't access the CRM, I just get an error
  - Can someone from IT look at my keyboard and mouse?
  - Why does my computer keep freezing?
  - Teams has no sound, the headset and camera aren't detected
  - Emails are not arriving
  - My charger has died and the battery is flat
  - The shared drive has gone missing, please log a ticket
  - Word keeps hanging and the software is acting up
  - 电脑蓝屏了
  - 我要报修，提个IT工单
  - VPN连不上，老是断
  - 打印机卡纸了，打不出来
  - 邮箱登录不了，收不到邮件
  - 网速太慢，wifi一直掉线
  - 电脑坏了
  - 开不了机，麻烦IT来看一下
  - 会议室的投影仪投不了屏
  - 显示器不亮了，屏幕一直闪
  - 系统进不去，一直报错
  - 密码忘了，账号被锁了
  - 鼠标键盘没反应
  - 笔记本很卡，好像中毒了怎么办
  - 电脑好卡，网怎么又断了？
  - 摄像头和麦克风识别不到，开会没画面
  - 软件老是卡住，重装了还是不行
# Such a workflow would take any message, so a keyword starts it only where the examples agree.
keywords: [报修, 报障, 工单, 故障, 蓝屏, 黑屏, 花屏, 死机, 卡死, 卡顿, 卡住, 闪退, 崩溃, 中毒, 连不上, 登不上, 登不进,
           登录, 打不开, 进不去, 开不了机, 上不了网, 用不了, 访问不了, 启动不了, 断网, 没网, 掉线, 报错, 没声音, 卡纸,
           充不进, 充不上, 没反应, 失灵, 密码, 电脑, 笔记本, 显示器, 屏幕, 键盘, 鼠标, 耳机, 摄像头, 打印机, 打印不了,
           投影, 网断, 网速, 无线网, 邮箱, 收不到, 发不出, 共享盘, it ticket, raise a ticket, log a ticket,
           open a ticket, it support, helpdesk, help desk, not working, "isn't working", "doesn't work",
           stopped working, is down, crashed, crashes, crashing, frozen, freezes, hangs, blue screen, locked out,
           password, error, not responding, not loading, "won't open", "won't boot", "won't load", "won't connect",
           "can't log", "can't login", "can't sign in", "can't connect", "can't print", "can't open", "can't access",
           cannot log, cannot connect, cannot access, laptop, computer, pc, monitor, screen, keyboard, mouse, headset,
           webcam, dock, docking station, printer, scanner, projector, wifi, wi-fi, internet, network, vpn, outlook,
           emails, shared drive, keyboards, mic, microphone, camera, inbox, excel, software, 麦克风, 话筒, 软件, 网络,
           trackpad, touchpad, charger, battery, speakers, teams, zoom, browser, 触控板, 充电器, 扩展坞, 扫描仪]
not_examples:
  - 电脑已经修好了
  - 网络没问题了
  - wifi密码是多少
  - 空调坏了
  - 我换了台新电脑
  - 我的车坏了
  - 新显示器很好用，网也很快
  - 打印机在哪一层
  - My laptop is fine now, thanks
  - What is the wifi password?
  - I like my new laptop
  - The coffee machine is broken
  - The printer works again
  - I'll bring my laptop to the meeting
  - It's on the shared drive
  - I have read the emails
  - I can't make it today
  - That time doesn't work for me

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
