# yaml-language-server: $schema=../.schemas/report.json
# Errand's report on itself. Add `to:` with a group, or subscribe one in chat.
name: errand-weekly
title: {en: Errand's week, zh: Errand 周报}
owner: sam
readers: [ops]
editors: [ops]
places: anywhere
schedule: every Monday at 09:30
covers: last_week

source: errand-activity
date: at
value: runs
no_rows: zero
chart_by: workflow
trend_days: 28
trend_of: confidence

figures:
  success: {of: succeeded, per: runs, show: percent}
  intervention: {of: needed_a_person, per: runs, show: percent}
  retry: {of: retried, per: runs, show: percent}
  degradation: {of: degraded, per: runs, show: percent}
  hops: {of: hops, per: runs}
  p95: {of: minutes, percentile: 95}
  to_approve: {of: approval_hours, per: approvals}
  to_close: {of: incident_hours, per: incidents}
  understood: {of: confirmed_first, per: confirmations, show: percent}
  top_three: {of: routed_well, per: routed, show: percent}
  advice: {of: advice_helped, per: advised, show: percent}
  confidence: {of: confidence, per: diagnoses, show: percent}

labels:
  runs: {en: Runs, zh: 运行次数}
  workflow: {en: Workflow, zh: 流程}
  success: {en: Success, zh: 成功率}
  intervention: {en: Needed a person, zh: 人工介入率}
  retry: {en: Retried, zh: 重试率}
  degradation: {en: Degraded, zh: 降级率}
  hops: {en: Hops per run, zh: 平均跳数}
  p95: {en: "Time, p95 (min)", zh: P95 耗时（分钟）}
  to_approve: {en: Time to approve (h), zh: 审批耗时（小时）}
  to_close: {en: Time to close an incident (h), zh: 故障关闭耗时（小时）}
  understood: {en: Understood at first, zh: 首次理解正确率}
  top_three: {en: Working tool in the top three, zh: 工具前三命中率}
  advice: {en: Advice helped, zh: 建议有效率}
  confidence: {en: Reflector's confidence, zh: 诊断置信度}
