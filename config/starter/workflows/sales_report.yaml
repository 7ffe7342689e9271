# yaml-language-server: $schema=../.schemas/workflow.json
name: sales_report
title: {en: Sales report, zh: 销售报表}

examples:
  - sales for last week
  - Show me yesterday's sales report
  - Run the daily sales report for 3 March
  - How were sales last month?
  - Send the daily report
  - I need the sales figures for Monday
  - What were our sales yesterday?
  - 生成昨天的日报
  - 看一下上周的销售报表
  - 上个月的销售额是多少？
  - 把前天的销售日报发一下
  - 出一份本月的销售数据
  - 昨天销售情况怎么样

keywords: [sales report, sales figures, daily report, sales for, 日报, 销售报表, 销售额, 销售数据]

not_examples:
  - Who runs the sales team?
  - I want to report a problem
  - The sales report is wrong
  - 日报怎么写
  - 销售部在几楼

# Its result is posted where it was asked for, if the report's `places` allow that.
public: true

inputs:
  period:
    type: period
    looks: past
    label: {en: Period, zh: 期间}
    ask: {en: "For which days?", zh: 要哪几天的？}

report: daily-sales
