# yaml-language-server: $schema=../.schemas/tool.json
name: place_order
description: Places a purchase order
kind: sql
effect: idempotent_write
scopes: [orders.write]
# Lets `errand chat` really write this row. Remove it before you point the tool at real orders.
sandbox: true
database: company
# A repeat changes nothing and gives the same number, which the export shows.
returns: row
sql: |
  INSERT INTO purchase_orders (idempotency_key, person, total, currency, cost_centre, account_code, supplier, items)
  VALUES (:idempotency_key, :person, :total, :currency, :cost_centre, :account_code, :supplier, :items)
  ON CONFLICT (idempotency_key) DO UPDATE SET idempotency_key = excluded.idempotency_key
  RETURNING rowid AS order_no
