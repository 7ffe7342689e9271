# yaml-language-server: $schema=../.schemas/scenario.json
title: Of two people who choose one room the first gets it, and can cancel it
now: 2026-12-15T10:00+00:00
setup:
  company: DELETE FROM room_bookings
steps:
  - as: tom
    say: book a meeting room tomorrow 3-4pm for 6 people
    expect:
      - {to: tom, card: clarification, text: Which room}
  - {as: tom, say: Thames}
  - {as: sam, say: "I need a meeting room for 5 people tomorrow, 3:30pm to 5pm"}
  - {as: sam, say: Thames}
  - as: tom
    click: confirm
    expect:
      - {to: tom, text: Thames is booked}
  - as: sam
    click: confirm
    expect:
      - database: company
        sql: SELECT room, person FROM room_bookings
        rows: [{room: thames, person: tom}]
  - {as: tom, say: cancel my meeting room}
  - as: tom
    click: confirm
    expect:
      - {database: company, sql: SELECT room FROM room_bookings, rows: []}
