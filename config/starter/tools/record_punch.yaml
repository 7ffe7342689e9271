# yaml-language-server: $schema=../.schemas/tool.json
name: record_punch
description: Records a clock-in or clock-out that was missed
kind: sql
effect: idempotent_write
scopes: [attendance.write]
sandbox: true
database: company
sql: |
  INSERT INTO punches (idempotency_key, person, at)
  VALUES (:idempotency_key, :person, :at)
  ON CONFLICT (idempotency_key) DO NOTHING
