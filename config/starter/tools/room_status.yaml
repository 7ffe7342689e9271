# yaml-language-server: $schema=../.schemas/tool.json
name: room_status
description: How many bookings of a meeting room overlap a time
kind: sql
effect: read
scopes: [rooms.read]
database: company
returns: row
sql: |
  SELECT COUNT(*) AS overlapping FROM room_bookings
  WHERE room = :room AND datetime(starts) < datetime(:ends) AND datetime(ends) > datetime(:starts)
