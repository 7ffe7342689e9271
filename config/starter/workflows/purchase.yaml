# yaml-language-server: $schema=../.schemas/workflow.json
name: purchase
title: {en: Purchase request, zh: 采购申请}
owner: finance

examples:
  - 采购3台示波器，45000元一台，走CC100
  - 我要采购
  - 申请购买10把办公椅，单价600
  - 需要买5台笔记本电脑，每台8000元，成本中心CC200
  - 给实验室买2台万用表和20根网线
  - 申购一台打印机，预算3000元
  - 买4个U盘，60元一个
  - 提个采购申请
  - 帮忙下单硒鼓8个，每个260
  - 团队要添两张办公桌，一张1100，记在CC200
  - 耗材不够了，再订15包，每包32元，费用从CC100出
  - buy 20 monitors at £180 each and 2 docks at £90 each, cost centre CC200
  - I need to raise a purchase request
  - Please order 10 keyboards at £25 each
  - We need to buy a new printer for £400
  - Purchase 3 laptops, £900 each, on CC100
  - Raise a PO for 50 licences at £120 each
  - We need 6 headsets at £40 each
  - Can you get us 5 boxes of labels, £12 a box? Charge it to CC100
  - 30 x lanyards @ £2.50 against CC200
keywords: [采购, 购买, 申购, 请购, 购置, 订购, 添置, 要买, 想买, 帮我买, 下单, 进货, 补货, 单价, 成本中心, buy,
           purchase, purchasing, procure, procurement, purchase order, po, requisition, please order, you order,
           we order, i order, need to order, want to order, like to order, an order, restock, unit price, cost centre,
           cost center, CC100, CC200, CC300]
not_examples:
  - 采购流程是怎样的
  - 我的采购到哪一步了
  - How do I buy things for the office?
  - Has my order arrived?
  - Whose budget is CC100?

scopes: [cost_centres.read, orders.write]

inputs:
  items:
    type: list
    label: {en: Items, zh: 采购明细}
    ask: {en: "What do you need, how many, and at what price each?", zh: 要买什么，多少，单价多少？}
    columns:
      item: {type: text, label: {en: Item, zh: 物品}, ask: {en: "What is it?", zh: 是什么物品？}}
      quantity: {type: number, min: 1, label: {en: Quantity, zh: 数量}, ask: {en: "How many?", zh: 数量是多少？}}
      unit_price:
        type: money
        label: {en: Unit price, zh: 单价}
        ask: {en: "What does one cost?", zh: 单价是多少？}
  total:
    type: money
    computed: sum(items.quantity * items.unit_price)
    label: {en: Total, zh: 合计}
  cost_centre:
    type: term
    choices: {tool: cost_centres, value: code}
    cues: [cost center *, 走*]
    label: {en: Cost centre, zh: 成本中心}
    ask: {en: "Which cost centre pays?", zh: 走哪个成本中心？}
  supplier:
    type: text
    optional: true
    cues: [from *, supplier *, vendor *, 供应商*, 供货商*, 厂家*, 从*买, 从*采购, 向*采购, 找*买]
    label: {en: Supplier, zh: 供应商}
  quote:
    type: file
    required_when: total.base > 200000
    label: {en: Quote, zh: 报价单}
    ask: {en: "Above 200,000 CNY, please send the supplier's quote.", zh: 超过 20 万元，请发送供应商的报价单。}

duplicate_when_same: [items, cost_centre]

# rules/purchase.ttl adds the CEO's approval.
tasks:
  find_owner:
    title: {en: Find the budget's owner, zh: 查找预算负责人}
    tool: cost_centre
    args: {code: "{{ cost_centre }}"}

  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: Every purchase needs a manager's approval., zh: 所有采购都需要主管审批。}
    approver: manager
    after: [find_owner]

  budget_approval:
    title: {en: Budget owner's approval, zh: 预算负责人审批}
    because: {en: The cost centre's owner decides what it pays for., zh: 成本中心的支出由其负责人决定。}
    approver: "result:find_owner.owner"  # With no owner, the request stops with a ticket.
    after: [manager_approval]

  finance_review:
    title: {en: Finance's review, zh: 财务审核}
    because: {en: Finance books every order to an account., zh: 每笔订单都由财务指定会计科目。}
    approver: finance
    after: [budget_approval]
    fields:
      account_code: {type: text, label: {en: Account code, zh: 会计科目}}
    may_lower: [total]

  place_order:
    title: {en: Place the order, zh: 下单}
    because: {en: An approved purchase is ordered., zh: 审批通过后下单。}
    tool: place_order
    after: [finance_review]
    args:
      person: "{{ requester.id }}"
      total: "{{ total.amount }}"
      currency: "{{ total.currency }}"
      cost_centre: "{{ cost_centre }}"
      account_code: "{{ tasks.finance_review.account_code }}"
      supplier: "{{ supplier or '' }}"
      items: "{{ items | json }}"

done:
  en: "Your purchase is approved, and the order for {{ total }} has been placed."
  zh: "你的采购已通过审批，{{ total }} 的订单已下达。"
