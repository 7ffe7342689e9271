# yaml-language-server: $schema=../.schemas/report.json
name: daily-sales
title: {en: Daily sales, zh: 销售日报}
owner: sam

# 09:00 on this office's working days. Each report covers the days since the last one.
office: shenzhen
schedule: every working day at 09:00
to: [sales_shenzhen, sales_london]

# Who may ask for it in chat, who may subscribe groups to it, and in which other groups it may be posted.
readers: everyone
editors: [admin]
places: anywhere

scopes: [sales.read]
source: sales_by_day
date: day
value: amount
currency: CNY
chart_by: warehouse
top: {by: sku, count: 3}

targets:
  source: sales_targets
  match: [warehouse, sku]
  under_by: 10%

labels:
  amount: {en: Sales, zh: 销售额}
  day: {en: Day, zh: 日期}
  warehouse: {en: Warehouse, zh: 仓库}
  sku: SKU
