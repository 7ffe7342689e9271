# yaml-language-server: $schema=../.schemas/tool.json
name: free_rooms
description: An office's meeting rooms that seat enough people and are free for the whole time, the smallest first
kind: sql
effect: read
scopes: [rooms.read]
examples:
  - args: {office: london, people: 6, starts: "2027-01-04T15:00:00+00:00", ends: "2027-01-04T16:00:00+00:00"}
database: company
# datetime() compares in UTC, whatever offset a time was written with.
sql: |
  SELECT id, name FROM rooms
  WHERE office = :office AND seats >= :people AND id NOT IN (
    SELECT room FROM room_bookings WHERE datetime(starts) < datetime(:ends) AND datetime(ends) > datetime(:starts)
  )
  ORDER BY seats, name
