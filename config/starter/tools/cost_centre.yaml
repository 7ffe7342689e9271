# yaml-language-server: $schema=../.schemas/tool.json
name: cost_centre
description: One cost centre, with its owner
kind: sql
effect: read
scopes: [cost_centres.read]
examples: [{args: {code: CC100}, expect: result.owner is defined}]
database: company
returns: row
sql: SELECT code, name, owner FROM cost_centres WHERE code = :code
