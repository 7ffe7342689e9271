# yaml-language-server: $schema=.schemas/settings.json
# Any setting here can come from the environment instead, and secrets should:
# http.port is ERRAND_HTTP__PORT. A messenger is on once its credentials are set.

offices:
  main: {timezone: Asia/Shanghai, currency: CNY, calendar: CN}

# Rules compare money in the base currency. A currency with no rate is refused.
currencies:
  base: CNY
  rates: {}

# The role that is asked when a tool fails or a card cannot be delivered.
operators: admin

# For SQL tools, such as `erp: sqlite:///data/erp.db`.
databases: {}

# Where reports are posted, such as `sales: {language: en, slack_channel: C0123456789}`.
# A Feishu group has `feishu_chat`. A WeCom group has `wecom_chat`, or ERRAND_GROUPS__SALES__WECOM_WEBHOOK.
groups: {}

# Keeps people.csv in step with the messengers while the server runs. Preview it with `errand people sync`.
# people_sync: {every: 6h}
