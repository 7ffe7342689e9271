# yaml-language-server: $schema=../.schemas/workflow.json
name: access
title: {en: Temporary access, zh: 临时权限}

examples:
  - give me read access to the billing database for 2 days
  - I need access to a system
  - Please grant me CRM access for a week
  - Request temporary access to the production logs, 4 hours
  - Can I get into analytics for 3 days?
  - I'd like read permission on the data warehouse
  - 申请计费数据库的只读权限，两天
  - 我要申请权限
  - 帮我开一下数仓的访问权限，一周
  - 需要临时查看生产日志4小时
  - 给我开通客户管理系统权限
keywords: [access, permission, permissions, perms, add me to, let me into, 权限, 访问]
not_examples:
  - Who has access to billing?
  - Remove my access
  - 我没有权限打开这个文件
  - 权限什么时候到期

scopes: [access.write]

inputs:
  system:
    type: term
    of: System  # in rules/access.ttl
    label: {en: System, zh: 系统}
    ask: {en: "Which system?", zh: 申请哪个系统的权限？}
  duration:
    type: duration
    label: {en: For, zh: 时长}
    ask: {en: "For how long?", zh: 需要多长时间？}

tasks:
  manager_approval:
    title: {en: Manager's approval, zh: 主管审批}
    because: {en: All access needs a manager's approval., zh: 所有权限申请都需要主管审批。}
    approver: manager

  it_approval:
    title: {en: IT's approval, zh: IT 审批}
    because: {en: IT decides who gets into its systems., zh: 系统权限由 IT 审批。}
    approver: it
    after: manager_approval

  grant:
    title: {en: Grant, zh: 开通权限}
    because: {en: Approved access is granted., zh: 审批通过后开通权限。}
    tool: grant_access
    after: it_approval
    args: {person: "{{ requester.id }}", system: "{{ system }}"}
    tell:
      en: "Access granted: {{ system }}, for {{ duration }} from now."
      zh: "{{ system }}的权限已开通，{{ duration }}后自动收回。"

  revoke:
    title: {en: Revoke, zh: 收回权限}
    because: {en: Access ends when its time is up., zh: 到期后收回权限。}
    tool: revoke_access
    after: grant
    delay: "{{ duration.seconds }}"
    args: {grant: "{{ tasks.grant.id }}"}

done: {en: "Your time is up, and the access has been revoked.", zh: 权限已到期收回。}
