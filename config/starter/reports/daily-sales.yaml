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
currency: CNY

# People can ask about these in chat, by their labels and synonyms.
measures:
  sales:
    sum: amount
    unit: money
    label: {en: Sales, zh: 销售额}
    synonyms: [sell, sold, revenue, turnover, takings, 销售, 卖, 营收, 营业额, 业绩, 收入]
dimensions:
  warehouse:
    label: {en: Warehouse, zh: 仓库}
    synonyms: [city, location, site, 仓, 城市]
    values: {Shenzhen: 深圳, Shanghai: 上海, Beijing: 北京, Chengdu: 成都, Wuhan: 武汉}
  sku:
    label: SKU
    synonyms: [product, item, 产品, 商品, 单品]
    values:
      KETTLE-01: {synonyms: [kettle, 水壶]}
      LAMP-02: {synonyms: [lamp, 台灯]}
      FAN-03: {synonyms: [fan, 风扇]}
      SCALE-04: {synonyms: [scale, 电子秤]}

chart_by: warehouse
top: {by: sku, count: 3}

targets:
  source: sales_targets
  match: [warehouse, sku]
  under_by: 10%

labels:
  day: {en: Day, zh: 日期}
