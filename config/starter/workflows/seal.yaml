# yaml-language-server: $schema=../.schemas/workflow.json
name: seal
title: {en: Company seal, zh: 用印申请}

examples:
  - NDA要盖个公章
  - 我要申请用印
  - 和星河科技的采购合同需要盖合同章
  - 这份文件麻烦盖一下章
  - 申请使用财务章，对方是招商银行
  - 投标书要加盖公章和骑缝章
  - 给远山物流的授权书盖法人章
  - 客户等着要盖章的协议，走个用章流程
  - 在职证明需要敲个章
  - 帮我提个盖章申请，跟华信签的保密协议
  - I need the company seal on an NDA
  - I need a document stamped
  - Please stamp this contract with Acme Ltd
  - Request the contract seal for our agreement with Northwind
  - Can I get the company chop on this letter?
  - The tender needs the official seal
  - Finance seal for a bank form, counterparty HSBC
  - Get our agreement with Globex sealed
  - Seal request for the supplier contract
keywords: [用印, 用章, 盖章, 盖个章, 加盖, 盖一下, 盖下, 敲章, 个章, 公章, 合同章, 合同专用章, 财务章, 财务专用章,
           法人章, seal, sealed, chop, chopped, stamp, stamped, stamping]
not_examples:
  - 公章在谁那里
  - 用印流程是什么
  - 合同已经盖好章了
  - 帮我看一下这份合同
  - Who keeps the company seal?
  - Please review this contract
  - Where can I get postage stamps?

inputs:
  seal_kind:
    type: term
    of: SealKind  # in rules/seal.ttl
    label: {en: Seal, zh: 印章}
    ask: {en: "Which seal?", zh: 盖哪种章？}
  counterparty:
    type: text
    holds: organisation
    cues: [对方*, 甲方*, 乙方*, 客户是*, 和*的, 与*的, 跟*的, 和*签, 与*签, 跟*签, 给*的, 发给*, 交给*, 寄给*,
           with *, counterparty *, customer is *, client is *, supplier is *]
    label: {en: Other party, zh: 对方单位}
    ask: {en: "Who is the other party?", zh: 对方单位是哪家？}
  document:
    type: file
    label: {en: Document, zh: 用印文件}
    ask: {en: "Please send the document.", zh: 请发送要盖章的文件。}

tasks:
  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: Every use of a seal needs a manager's approval., zh: 所有用印都需要主管审批。}
    approver: manager

  legal_review:
    title: {en: Legal review, zh: 法务审核}
    because: {en: "A seal binds the company, so Legal reads the document.", zh: 盖章即代表公司，文件需要法务审核。}
    approver: legal
    after: manager_approval

  stamp:
    title: {en: Stamp the document, zh: 盖章}
    because: {en: HR keeps the seals., zh: 印章由人事保管。}
    assignee: hr
    after: legal_review
    due: 2d

done: {en: "Your document for {{ counterparty }} is stamped.", zh: "给{{ counterparty }}的文件已盖章。"}
