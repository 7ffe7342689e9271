# yaml-language-server: $schema=../.schemas/workflow.json
name: trip
title: {en: Business trip, zh: 出差申请}
owner: finance

examples:
  - 1月20到22号深圳飞北京出差，参加客户验收
  - 我要申请出差
  - 得出趟差
  - 下周一去上海出差三天，拜访客户
  - 帮我提个出差单，周三到周五从深圳到成都
  - 明天去广州见供应商，当天来回
  - 3月2日至5日赴杭州参加行业展会
  - 下周要去武汉工厂驻场两天，走个差旅申请
  - 后天从北京去西安做培训，周五回
  - 周四要去南京客户那边支援，待一周
  - 申请下个月8号到12号去伦敦总部开会
  - 计划4月6日由上海前往重庆参加交流会，8日返回
  - Business trip from London to Berlin, 20 to 22 January, for a trade fair
  - I need to request a business trip
  - I'm travelling to Manchester next Tuesday to visit a customer
  - Please approve my trip to Paris from Monday to Wednesday for the partner summit
  - Flying London to Shenzhen on 8 March for five days, factory audit
  - Travel request for Edinburgh, Thursday and Friday, client workshop
  - I have to go to Dublin tomorrow for a sales pitch
  - Heading to New York for a conference, 3 to 6 May
  - Visiting our supplier in Leeds next week, two days from Wednesday
  - Can I get approval to visit the Amsterdam office on the 14th?
  - Going up to York by train on Monday to see a client, back Wednesday
keywords: [出差, 差旅申请, 公出, 外派, 驻场, 出个差, 出趟差, 去趟, 去一趟, 跑一趟, 前往, 飞往, 当天回, business trip,
           work trip, biz trip, site visit, flying out, fly out, trip request, trip to, trip from, travel request,
           business travel, work travel, travel to, travelling to, traveling to, travel from, heading to, flying to,
           fly to, flying from, fly from, "trip *", "trip on *", travel approval]
not_examples:
  - 出差的住宿标准是多少
  - 我出差回来了
  - 帮我买张去上海的高铁票
  - 出差取消了
  - 北京天气怎么样
  - 上海的供应商下周过来拜访
  - What is the travel policy?
  - How was your trip to Paris?
  - Who is in Berlin this week?
  - The client from Paris is visiting us on Monday

scopes: [trips.write]

inputs:
  from_city:
    type: term
    of: City  # in rules/trip.ttl. With `open`, any other city will do too.
    open: true
    default: "{{ requester.office }}"
    cues: [从*, "*飞", "*到", "*去", "*至", "*-", "*出发", "*走", "*动身", "*前往", "*赴", "*往返", 人在*,
           from *, "* to", out of *, leave *, leaving *, depart *, departing *, based in *]
    label: {en: Origin, zh: 出发地}
    ask: {en: "Which city do you leave from?", zh: 从哪个城市出发？}
  to_city:
    type: term
    of: City
    open: true
    cues: [到*, 去*, 去趟*, 一趟*, 飞*, 飞往*, 前往*, 赴*, 往返*, 至*, "-*", "*出差", to *, in *, request for *]
    label: {en: Destination, zh: 目的地}
    ask: {en: "Which city are you going to?", zh: 去哪个城市？}
  period:
    type: period
    looks: future
    journey: true  # The day of the return is part of it.
    label: {en: When, zh: 时间}
    ask: {en: "Which days?", zh: 哪几天出差？}
  reason:
    type: text
    takes: rest
    label: {en: Reason, zh: 事由}
    ask: {en: "What is the trip for?", zh: 出差事由是什么？}

checks:
  - expect: from_city != to_city
    refuse: {en: "The two cities are the same.", zh: 出发地和目的地相同。}
    ask: from_city

duplicate_when_same: [to_city, period]

tasks:
  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: Every trip needs a manager's approval., zh: 所有出差都需要主管审批。}
    approver: manager

  record_trip:
    title: {en: Record, zh: 登记出差}
    because: {en: An approved trip is recorded., zh: 审批通过后登记出差。}
    tool: record_trip
    after: manager_approval
    args:
      person: "{{ requester.id }}"
      from_city: "{{ from_city }}"
      to_city: "{{ to_city }}"
      starts: "{{ period.start }}"
      ends: "{{ period.end }}"
      reason: "{{ reason }}"

done: {en: "Your trip to {{ to_city }} is approved.", zh: "你去{{ to_city }}的出差申请已通过。"}
