# yaml-language-server: $schema=../.schemas/tool.json
name: close_accounts
description: Closes all the accounts of someone who leaves
kind: sql
effect: idempotent_write
scopes: [accounts.write]
sandbox: true
database: company
sql: |
  INSERT INTO closed_accounts (idempotency_key, person, last_day)
  VALUES (:idempotency_key, :person, :last_day)
  ON CONFLICT (idempotency_key) DO NOTHING
