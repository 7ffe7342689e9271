# yaml-language-server: $schema=../.schemas/question.json
name: budget_left
title: {en: Expense budget, zh: 报销预算}

phrases:
  - How much of the budget is left?
  - What's left of our office's expense budget?
  - How much money is left in the budget to spend?
  - 预算还剩多少钱
  - 办公室的报销预算余额
  - 费用预算用完了吗

role: finance
scopes: [budgets.read]

inputs:
  office:
    type: term
    choices: {tool: budget_offices, value: office}
    label: {en: Office, zh: 办公室}

tool: budget_status
# The tool also looks for a claim that was paid before, and this matches none.
args: {office: "{{ office }}", person: "", amount: 0, currency: "", spent_on: "{{ today }}"}

answer:
  en: "{{ office | title }}: {{ '{:,.2f}'.format(result.remaining) }} CNY left."
  zh: "{{ office | title }} 办公室还剩 {{ '{:,.2f}'.format(result.remaining) }} 元。"
