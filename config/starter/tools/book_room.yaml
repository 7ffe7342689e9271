# yaml-language-server: $schema=../.schemas/tool.json
name: book_room
description: Books a meeting room
kind: sql
effect: idempotent_write
scopes: [rooms.write]
sandbox: true
database: company
sql: |
  INSERT INTO room_bookings (idempotency_key, room, person, starts, ends, people)
  VALUES (:idempotency_key, :room, :person, :starts, :ends, :people)
  ON CONFLICT (idempotency_key) DO NOTHING
