# yaml-language-server: $schema=../.schemas/workflow.json
name: expense
title: {en: Expense claim, zh: 费用报销}
owner: finance

# How people ask for it. More phrases, and more varied ones, make Errand surer.
examples:
  - 报销打车费86元
  - 我要报销
  - 帮我报销昨天的午餐费120块
  - 出差住酒店花了1200元，申请报销
  - 报一下上周三的高铁票553元
  - 买办公用品垫付了300，麻烦报销一下
  - 机票2300元需要报账
  - 请客户吃饭花了680块
  - 打车45元
  - 去上海出差的酒店费900元报销一下
  - 昨晚加班的打车费58元
  - 在广州出差吃饭花了75
  - 把上个月差旅费走流程
  - 上海那趟出差的费用帮我报了
  - 10月出差的发票报销一下
  - 提交一笔其他费用的报销申请
  - I need £42.50 back for a client lunch
  - I want to claim an expense
  - Please reimburse my taxi, £18
  - Claim 320 pounds for a hotel last Tuesday
  - Expense a train ticket for £96
  - I paid 25 quid for office supplies out of my own pocket
  - Can I get reimbursed for my flight? It was £410
  - Submit an expense claim for dinner yesterday, 60 GBP
  - I spent £12 on a cab to the airport
  - Taxi and dinner after working late on overtime, £22
  - Claim my expenses for last month's trips
  - Expense my Berlin trip
  - Reimburse my business trip last week
  - Put through the receipts from my trip to Paris
  - Reimbursement of 900 CNY for other costs
# Words that name this job, however the rest is put.
keywords: [报销, 报消, 没报, 报账, 差旅费, 报一下, 报下, 给报, 报了吧, 报个, 报掉, 报回, 帮我报, 要报, 垫付, 垫的, 垫了, 花了,
           claim, claiming, expense, expenses, expensing, expensed, reimburse, reimbursed, reimbursing, reimbursement,
           refund me, pay me back, paying back, repaid, paid back, money back, that back, it back, put through,
           put that through, put it through, put this through, 想报, 一起报, 张票, 张发票,
           out of pocket, own card, i spent, i paid, back for]
not_examples:
  - 报销流程是怎样的
  - 我的报销到账了吗
  - 不用报销了
  - 帮我订一张机票
  - 帮我叫辆车
  - 中午一起吃饭吗
  - How do expenses work?
  - Has my claim been paid yet?
  - Book me a flight and a hotel
  - Shall we get lunch?

# What this job's tasks may do. Each tool names the scopes that it needs.
scopes: [payees.read, budgets.read, payments.write, mail.read]

inputs:
  amount:
    type: money
    label: {en: Amount, zh: 金额}
    ask: {en: "How much was it?", zh: 金额是多少？}
  category:
    type: term
    of: ExpenseCategory  # in rules/expense.ttl
    label: {en: Category, zh: 类别}
    ask: {en: "What was it for?", zh: 是哪一类费用？}
  date:
    type: date
    looks: past
    default: today
    label: {en: Date, zh: 日期}
    ask: {en: "Which day was it?", zh: 是哪一天的费用？}
  # With several lines, `amount` is their total, `date` the latest, and `category` theirs or else `other`.
  lines:
    type: list
    itemises: [category, amount, date]
    mixed: {category: other}
    label: {en: Lines, zh: 明细}
  trip:
    type: request
    of: trip  # one of the requester's own, once it is approved
    optional: true
    hinted_by: [差旅, travel expense, travel cost]
    label: {en: Trip, zh: 出差}
    ask: {en: "Which trip is it for?", zh: 是哪一次出差的费用？}

# Attached receipts and e-invoices fill these inputs in.
receipts: {amount: amount, date: date, category: category, list: lines}

documents:
  itinerary:
    label: {en: Itinerary, zh: 行程单}
    when: category == "flight" or "flight" in (lines or []) | map(attribute="category")
    words: [itinerary, e-ticket, 行程单, 行程單, 行程报销单]
    find: {tool: find_in_mail, args: {words: [itinerary, e-ticket, 行程单, 行程單]}}

# "Claim last month's trips" finds them, and offers the receipts in the requester's own mailbox.
gather:
  link: trip
  find:
    tool: find_in_mail
    args: {words: [invoice, receipt, itinerary, e-ticket, 发票, 發票, 行程单, 行程單, 客票, 票据, 报销凭证], limit: 20}

duplicate_when_same: [amount, date]

# rules/expense.ttl tests this, so that a large claim cannot get past finance in pieces.
totals:
  day_total: {of: amount, same: [date, category], label: {en: The day's total in this category, zh: 同日同类别合计}}

# rules/expense.ttl adds the approvals of larger claims.
tasks:
  verify_identity:
    title: {en: Verify the payee, zh: 核验收款人}
    because: {en: Nobody whose payments are on hold is paid., zh: 付款被冻结的人不能收款。}
    tool: payee_status
    args: {person: "{{ requester.id }}"}
    checks:
      - expect: not result.on_hold
        refuse: {en: "Payments to you are on hold. Please ask finance.", zh: 你的付款已被冻结，请联系财务。}
        recheck: "{{ requester.id }}"

  check_budget:
    title: {en: Check the budget, zh: 检查预算}
    because: {en: A claim must fit in its office's budget., zh: 报销不能超出所在办公室的预算。}
    tool: budget_status
    args:
      office: "{{ requester.office }}"
      person: "{{ requester.id }}"
      amount: "{{ amount.amount }}"
      currency: "{{ amount.currency }}"
      spent_on: "{{ date }}"
    checks:
      - expect: amount.base <= result.remaining
        refuse:
          en: "{{ amount }} is more than is left of your office's expense budget."
          zh: "{{ amount }} 超出了你所在办公室剩余的报销预算。"
        # Again just before the payment, one claim of an office at a time.
        recheck: "{{ requester.office }}"
      - expect: result.paid_before == 0
        finds_duplicates: true
        warn:
          en: "Likely duplicate: {{ amount }} has already been paid for that day."
          zh: "疑似重复报销：当天已有一笔 {{ amount }} 付过款。"

  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: Every claim needs a manager's approval., zh: 所有报销都需要主管审批。}
    approver: manager
    after: [verify_identity, check_budget]

  pay:
    title: {en: Payment, zh: 付款}
    because: {en: An approved claim is paid., zh: 审批通过后付款。}
    tool: pay
    after: [manager_approval]
    args:
      person: "{{ requester.id }}"
      office: "{{ requester.office }}"
      amount: "{{ amount.amount }}"
      currency: "{{ amount.currency }}"
      amount_cny: "{{ amount.base | round(2) }}"
      category: "{{ category }}"
      spent_on: "{{ date }}"

done:
  en: "Your claim is approved, and {{ amount }} has been paid."
  zh: "你的报销已通过审批，{{ amount }} 已付款。"

# `errand check` tries the samples, and the console shows the workflow against its target.
requirement:
  samples: [报销昨天的出租车费58元, "Please reimburse £35 for a team lunch"]
  success_target: 98%
  failure_tolerance: 5%
  compliance:
    - {en: Nobody approves their own claim., zh: 任何人不得审批自己的报销。}
