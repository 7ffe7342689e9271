# yaml-language-server: $schema=../.schemas/tool.json
name: release_room
description: Cancels one booking of a meeting room
kind: sql
effect: write
scopes: [rooms.write]
sandbox: true
database: company
sql: DELETE FROM room_bookings WHERE idempotency_key = :booking
