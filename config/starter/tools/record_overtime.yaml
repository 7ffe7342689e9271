# yaml-language-server: $schema=../.schemas/tool.json
name: record_overtime
description: Records hours of overtime
kind: sql
effect: idempotent_write
scopes: [attendance.write]
sandbox: true
database: company
sql: |
  INSERT INTO overtime (idempotency_key, person, starts, ends, hours)
  VALUES (:idempotency_key, :person, :starts, :ends, :hours)
  ON CONFLICT (idempotency_key) DO NOTHING
