# yaml-language-server: $schema=../.schemas/workflow.json
name: room
title: {en: Meeting room, zh: 预订会议室}

examples:
  - book a meeting room tomorrow 3-4pm for 6 people
  - I need to book a meeting room
  - Reserve a room for 4 on Friday from 10 to 11
  - Can I get a conference room this afternoon, 2pm for an hour?
  - Find me a room for twelve people next Monday 9:30-12:00
  - Is there a room free at 4pm today for 3 of us?
  - We need somewhere to meet on Thursday 1-2pm, eight people
  - Grab a small room for an interview at 11 tomorrow
  - Room booking for Wednesday 14:00 to 15:30, 10 attendees
  - Which rooms are free at 3 on Friday?
  - Any meeting rooms available tomorrow morning?
  - Book Thames on Tuesday 2-3pm for 5
  - 订个会议室，明天下午3点到4点，6个人
  - 我要预订会议室
  - 帮我约一间周五上午十点到十一点的会议室
  - 今天下午两点有空的会议室吗？4个人开一小时
  - 下周一9:30-12:00要一个能坐12人的会议室
  - 找个地方开会，后天下午4点到5点，八个人
  - 定一下明早的小会议室，面试用
  - 周三14点到15点半部门例会，10人，需要会议室
  - 订莲花山，明天2点到3点，4个人
  - 明天上午还有会议室吗
  - 有没有周四下午空着的房间可以开会
keywords: [会议室, 会议间, 洽谈室, meeting room, meeting rooms, conference room, boardroom, a room, room for,
           room booking, book room, small room, big room, free room, rooms free, meeting space, mtg room, mtg rm,
           conf room, meeting rm]
not_examples:
  - 会议室在哪里
  - 会议室太冷了
  - 会议室里有白板吗
  - 明天下午3点开会
  - 帮我订一间酒店
  - Where is the meeting room?
  - Book me a hotel room
  - The meeting is at 3pm tomorrow
  - Call me at 4pm

scopes: [rooms.read, rooms.write]

inputs:
  span:
    type: timespan
    looks: future
    usual_hours: "08:00-20:00"
    label: {en: When, zh: 时间}
    ask: {en: "Which day, and from when to when?", zh: 哪天，从几点到几点？}
  people:
    type: number
    min: 1
    label: {en: People, zh: 人数}
    ask: {en: "For how many people?", zh: 几个人？}
  room:
    type: term
    label: {en: Room, zh: 会议室}
    ask: {en: "Which room?", zh: 订哪一间？}
    choices:
      tool: free_rooms
      args: {office: "{{ requester.office }}", people: "{{ people }}", starts: "{{ span.start }}", ends: "{{ span.end }}"}
      value: id
      label: name

tasks:
  check_room:
    title: {en: Check the room, zh: 检查会议室}
    because: {en: A room is never booked twice., zh: 会议室不能重复预订。}
    tool: room_status
    args: {room: "{{ room }}", starts: "{{ span.start }}", ends: "{{ span.end }}"}
    checks:
      - expect: result.overlapping == 0
        refuse: {en: "{{ room }} has just been taken. Please ask for another.", zh: "{{ room }}刚被别人订走了，请另订一间。"}
        # Again just before the booking, one request for a room at a time.
        recheck: "{{ room }}"

  book_room:
    title: {en: Booking, zh: 预订}
    because: {en: A free room needs no approval., zh: 空闲的会议室无需审批。}
    tool: book_room
    after: check_room
    args:
      room: "{{ room }}"
      person: "{{ requester.id }}"
      starts: "{{ span.start }}"
      ends: "{{ span.end }}"
      people: "{{ people }}"

done: {en: "{{ room }} is booked for {{ span }}.", zh: "已订好{{ room }}：{{ span }}。"}

cancel:
  until: "{{ span.end }}"
  tasks:
    release_room:
      title: {en: Release the room, zh: 释放会议室}
      tool: release_room
      args: {booking: "{{ original.keys.book_room }}"}
  done: {en: "Your booking of {{ room }} is cancelled.", zh: "{{ room }}的预订已取消。"}
