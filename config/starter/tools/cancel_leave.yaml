# yaml-language-server: $schema=../.schemas/tool.json
name: cancel_leave
description: Removes a booking of leave, by the key that it was made with, which gives its days back
kind: sql
effect: write
scopes: [leave.write]
sandbox: true
database: company
sql: DELETE FROM leave_bookings WHERE idempotency_key = :booking AND person = :person
