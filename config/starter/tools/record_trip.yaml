# yaml-language-server: $schema=../.schemas/tool.json
name: record_trip
description: Records a business trip, from starts up to but not including ends
kind: sql
effect: idempotent_write
scopes: [trips.write]
sandbox: true
database: company
sql: |
  INSERT INTO trips (idempotency_key, person, from_city, to_city, starts, ends, reason)
  VALUES (:idempotency_key, :person, :from_city, :to_city, :starts, :ends, :reason)
  ON CONFLICT (idempotency_key) DO NOTHING
