# yaml-language-server: $schema=../.schemas/tool.json
name: budget_offices
description: The offices that have an expense budget
kind: sql
effect: read
scopes: [budgets.read]
database: company
sql: SELECT office FROM budgets ORDER BY office
