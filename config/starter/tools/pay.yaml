# yaml-language-server: $schema=../.schemas/tool.json
name: pay
description: Pays a person
kind: sql
# The same key never pays twice, so Errand may repeat a call whose outcome it does not know.
effect: idempotent_write
scopes: [payments.write]
# Lets `errand chat` really write this row. Remove it before you point the tool at real money.
sandbox: true
database: company
# A repeat changes nothing and gives the same number, which the export shows.
returns: row
sql: |
  INSERT INTO payments (idempotency_key, person, office, amount, currency, amount_cny, category, spent_on)
  VALUES (:idempotency_key, :person, :office, :amount, :currency, :amount_cny, :category, :spent_on)
  ON CONFLICT (idempotency_key) DO UPDATE SET idempotency_key = excluded.idempotency_key
  RETURNING id AS payment_id
