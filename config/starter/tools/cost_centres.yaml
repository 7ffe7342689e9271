# yaml-language-server: $schema=../.schemas/tool.json
name: cost_centres
description: The cost centres that a purchase can be charged to
kind: sql
effect: read
scopes: [cost_centres.read]
database: company
sql: SELECT code, name FROM cost_centres ORDER BY code
