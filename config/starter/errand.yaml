# yaml-language-server: $schema=.schemas/settings.json
# A fictional company. Any setting here can come from the environment instead, and secrets should:
# http.port is ERRAND_HTTP__PORT. A messenger is on once its credentials are set.

# The people file may name an office by any of its `also_called`.
# 人员名单中的办公室，可以写成这里的任何一个别名。
offices:
  shenzhen: {timezone: Asia/Shanghai, currency: CNY, calendar: CN, also_called: [深圳]}
  london: {timezone: Europe/London, currency: GBP, calendar: GB-ENG, also_called: [伦敦]}

# Rules compare money in the base currency. A currency with no rate is refused.
currencies:
  base: CNY
  rates: {GBP: 9.2}

# The role that is asked when a tool fails or a card cannot be delivered.
operators: ops

# The role that is offered when Errand cannot answer a question.
experts:
  role: hr
  # topics: {finance: [invoice, 发票], it: [wifi, 网络]}

approvals:
  # The role that decides when nobody is left above the requester.
  last_resort: finance
  # In the approver's working hours, which are 09:00-18:00 unless their office has `hours`.
  remind_after_working_days: 1
  escalate_after_working_days: 5
  expire_after_working_days: 10

# For SQL tools.
databases:
  company: sqlite:///data/company.db

# What people may call outside workflows: by `errand tools call`, or by asking a question of a language model.
grants:
  everyone: [sales.read]
  finance: [budgets.read, payees.read]

# In the console, employees see their own requests, owners those of their workflows, and operators everything.
console:
  readers: {finance: [expense]}

# What owners may use when they change a workflow at /console/designer.
designer:
  grants:
    finance:
      tools: [payee_status, budget_status, cost_centres, cost_centre, pay, place_order, record_trip]
    hr:
      tools: [leave_balance, book_leave, cancel_leave, record_overtime, record_punch, hr_form, open_hr_case]
      documents: [., hr]
    ops:
      tools: [free_rooms, room_status, book_room, release_room, sales_by_day, sales_targets]

# An HR system's events start offboardings. It stays off until ERRAND_WEBHOOKS__HR_SYSTEM__SECRET is set.
webhooks:
  hr_system:
    workflow: offboarding
    owner: hua
    optional: true
    signature: standard
    when: event.type == "employee.terminated"
    id: "{{ headers['webhook-id'] }}"
    inputs:
      person: "{{ event.data.email }}"
      last_day: "{{ event.data.last_day }}"
    sample:
      headers: {webhook-id: msg_1}
      body: {type: employee.terminated, data: {email: tom@example.com, last_day: "2027-03-26"}}

# Where reports are posted.
groups:
  sales_shenzhen:
    language: zh
    # Its webhook address is a secret: set ERRAND_GROUPS__SALES_SHENZHEN__WECOM_WEBHOOK.
    # For a group in Feishu, give its chat id as `feishu_chat`.
  sales_london:
    language: en
    slack_channel: C0SALES01
