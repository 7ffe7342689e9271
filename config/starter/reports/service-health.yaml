# yaml-language-server: $schema=../.schemas/report.json
# Add `to:` with a group, or subscribe one in chat.
name: service-health
title: {en: Service health, zh: 服务健康日报}
owner: sam
office: shenzhen
readers: everyone
editors: [ops]
places: anywhere
schedule: every day at 09:15
covers: yesterday

source:
  database: company
  sql: SELECT at, service, status, latency_ms FROM service_calls WHERE at >= :start AND at < :end
date: at

measures:
  calls:
    count: rows
    label: {en: Calls, zh: 调用量}
    synonyms: [requests, traffic, busy, call volume, 调用, 调用次数, 调了, 请求, 请求量, 请求数, 流量, 忙]
  errors:
    count: rows
    where: {status: ">= 500"}
    good: down
    label: {en: Errors, zh: 错误数}
    synonyms: [failures, failed calls, failed requests, 5xx, 错误, 报错, 出错, 失败, 失败次数]
  error_rate:
    ratio: errors
    per: calls
    unit: percent
    good: down
    label: {en: Error rate, zh: 错误率}
    synonyms: [failure rate, error percentage, 报错率, 失败率, 出错率]
  p95:
    percentile: 95
    of: latency_ms
    unit: ms
    good: down
    label: {en: p95 latency, zh: P95 延迟}
    synonyms: [p95, latency, slow, response time, 95th percentile latency, 延迟, 延时, 时延, 耗时, 响应时间, 慢]

dimensions:
  service:
    label: {en: Service, zh: 服务}
    values: {billing: 计费, checkout: 结账, login: 登录, search: 搜索}

headline: [error_rate, calls, p95]
table: {by: service}
chart_by: service
limits: {measure: error_rate, by: service, above: 5%}

# Checked every minute. If nobody in ops acknowledges it within 15 minutes, it goes to Jun.
alerts:
  errors:
    measure: error_rate
    by: service
    window: 15m
    above: 5%
    min_rows: 10
    to: [ops]
    then: [jun]
    workflow: it_ticket
    inputs: {problem: "{{ alert }}"}

labels:
  at: {en: Day, zh: 日期}
  status: {en: Status, zh: 状态码}
  latency_ms: {en: Latency (ms), zh: 延迟（毫秒）}
