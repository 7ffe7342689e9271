"""The engine's own names, and the console's answers, for people."""

from config.text import Text, Written
from engine.i18n import _

_WORDS = {
    # Runs, tasks and deliveries.
    "draft": ("draft", "草稿"),
    "running": ("under way", "进行中"),
    "stuck": ("needs attention", "需要处理"),
    "done": ("done", "已完成"),
    "partly_done": ("partly done", "部分完成"),
    "rejected": ("rejected", "已驳回"),
    "expired": ("expired", "已过期"),
    "withdrawn": ("withdrawn", "已撤回"),
    "failed": ("failed", "失败"),
    "waiting": ("waiting", "等待中"),
    "asking": ("with a person", "等待处理"),
    "retrying": ("to be retried", "等待重试"),
    "pending": ("pending", "处理中"),
    "queued": ("queued", "排队中"),
    "delayed": ("delayed", "延时中"),
    "blocked": ("behind an incident", "受故障影响"),
    "recovering": ("recovering", "恢复中"),
    "paused": ("paused", "已暂停"),
    "skipped": ("skipped", "已跳过"),
    "unneeded": ("not needed", "无需执行"),
    "sending": ("being sent", "发送中"),
    "sent": ("sent", "已发送"),
    "unknown": ("unknown", "未知"),
    "complete": ("complete", "完整"),
    "incomplete": ("incomplete", "不完整"),
    "withheld": ("withheld", "未发布"),
    "on": ("on", "进行中"),
    "off": ("off", "已关闭"),
    "healthy": ("healthy", "正常"),
    "sick": ("failing", "异常"),
    "idle": ("no recent calls", "近期无调用"),
    "absent": ("absent", "离线"),
    "rolled_back": ("rolled back", "已回滚"),
    "finished": ("finished", "已完成"),
    "read": ("reads", "只读"),
    "write": ("writes", "写入"),
    "idempotent_write": ("writes, repeatably", "幂等写入"),
    # Cards and messages.
    "confirmation": ("Confirmation", "确认"),
    "clarification": ("Question", "澄清"),
    "approval": ("Approval", "审批"),
    "escalation": ("Ticket", "工单"),
    "message": ("Message", "消息"),
    "status": ("Status", "状态"),
    "outcome": ("Outcome", "结果"),
    # The timeline.
    "requested": ("requested", "发起申请"),
    "said": ("wrote", "补充说明"),
    "planned": ("planned", "生成计划"),
    "asked": ("card sent", "发出卡片"),
    "confirm": ("confirmed", "确认"),
    "choose": ("chose", "选择"),
    "edit": ("changed", "修改"),
    "cancel": ("cancelled", "取消"),
    "started": ("started", "开始"),
    "rechecking": ("checking again", "再次核验"),
    "rechecked": ("still holds", "核验通过"),
    "looked_up": ("looked up", "查询结果"),
    "succeeded": ("succeeded", "成功"),
    "errored": ("failed", "出错"),
    "diagnosed": ("diagnosed", "诊断"),
    "escalated": ("needs a person", "转人工"),
    "approve": ("approved", "批准"),
    "reject": ("rejected", "驳回"),
    "transfer": ("transferred", "转交"),
    "send_back": ("sent back", "退回"),
    "add_signer": ("added a signer", "加签"),
    "reassign": ("reassigned", "改派"),
    "retry": ("retried", "重试"),
    "resend": ("sent again", "重新发送"),
    "abort": ("stopped", "终止"),
    "skip": ("skipped", "跳过"),
    "went_through": ("said that it went through", "确认已生效"),
    "start_again": ("started again", "重新发起"),
    "console_refused": ("refused", "操作被拒绝"),
    "reminded": ("reminded", "提醒"),
    "nudge": ("nudged", "催办"),
    "withdraw": ("withdrew it", "撤回"),
    "turned_down": ("turned down by the system", "被对方系统拒绝"),
    "asked_again": ("asked again", "重新审批"),
    "read_back": ("shown back", "待本人确认"),
    "moved": ("moved to the corrected tool", "改用修正后的工具"),
    "detached": ("removed a file", "删除附件"),
    "reopened": ("reopened", "重新打开"),
    "routed": ("tool chosen", "选定工具"),
    "not_needed": ("not needed", "无需执行"),
    "undelivered": ("not delivered", "未送达"),
    "concluded": ("concluded", "结束"),
}
SIGN_IN = _("Write “console” to the bot, and it sends you a link that signs you in.")
BAD_LINK = _("This link has been used, or is too old. Write “console” to the bot for a new one.")
NEEDS_ROLE = _("This needs the role “{role}”.")
NOT_FOUND = _("There is no such thing, or it is not yours to see.")
STALE_FORM = _("That form did not come from this session, so nothing was done. Open the page again.")
NOT_YET = _("It is not confirmed yet. Open the page again in a moment to see whether it was done.")
NOT_POSSIBLE = _("That cannot be done now, so nothing was changed.")
BAD_PERIOD = _("Give two days as 2027-01-04, the first not after the last.")
TOO_MANY_RUNS = _("That period has more than {most:,} runs. Choose a shorter one.")


def word(name: str) -> Text:
    en, zh = _WORDS.get(name) or (name.replace("_", " "),) * 2
    return Written({"en": en, "zh": zh})
