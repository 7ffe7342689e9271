# What `errand demo` plays. Every `sees` and `rows` is checked, so the demo fails if Errand does.
office: shenzhen
scenes:
  - title: A claim made in WeCom, approved in Slack
    steps:
      - {as: mei, says: 报销打车费86元}
      - {as: mei, sees: 请确认}
      - {as: mei, clicks: 确认}
      - {as: mei, sees: 等待 Oliver Reed}
      - {as: oliver, sees: Approval needed}
      - {restart: true}
      - {as: tom, clicks: Approve, card_of: oliver}
      - {as: tom, sees: not yours to decide}
      - {as: oliver, clicks: Approve, times: 2}
      - {as: oliver, card_closes: Approved by Oliver Reed}
      - {as: oliver, sees: already closed}
      - {as: mei, sees: 已付款}
      - database: company
        query: SELECT person, amount, currency FROM payments
        rows: [[mei, 86, CNY]]

  - title: A claim made in Slack, approved in WeCom
    steps:
      - {as: tom, says: I need £42.50 back for a client lunch}
      - {as: tom, sees: Please confirm}
      - {as: tom, clicks: Confirm}
      - {as: jun, sees: 待审批}
      - {as: jun, clicks: 同意}
      - {as: jun, card_closes: 已同意}
      - {as: tom, sees: has been paid}
      - database: company
        query: SELECT person, amount, currency FROM payments ORDER BY id
        rows: [[mei, 86, CNY], [tom, 42.5, GBP]]

  - title: Answers from the handbook, the HR system, the rules and past requests
    steps:
      - {as: oliver, asks: "What's the hotel limit?"}
      - {as: oliver, sees: at most £150}
      - {as: mei, asks: 年假还剩几天？}
      - {as: mei, sees: 今年的假期余额}
      - {as: tom, asks: "Who approves a £900 claim?"}
      - {as: tom, sees: "Finance's approval"}
      - {as: mei, asks: 我的报销到哪了？}
      - {as: mei, sees: ¥86.00}
      - {as: tom, says: "Can I bring my dog to the office?"}
      - {as: tom, sees: I do not know}

  - title: The sales report, at 09:00 in Shenzhen
    steps:
      - {restart: true, clock: "08:59:57"}
      - {group: sales_shenzhen, sees: 销售日报, files: 2}
      - {group: sales_london, sees: Daily sales, files: 2}
