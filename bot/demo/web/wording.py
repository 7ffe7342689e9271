"""The page's own words. Messages are in the language of the person who gets them."""

from config.fields import Text

CONSOLE = Text(en="console", zh="控制台")

NOT_TAKEN = Text(en="Errand did not answer. Try again.", zh="Errand 没有响应，请重试。")
GONE = Text(en="That is no longer on the screen.", zh="该内容已失效。")
EMPTY = Text(en="Write something, or attach a file.", zh="请输入内容或添加附件。")
TOO_LARGE = Text(
    en="Attach up to {count} files, of {size} MB in all.", zh="最多添加 {count} 个附件，合计不超过 {size} MB。"
)
BAD_ANSWER = Text(en="The answer is missing or too long.", zh="内容为空或过长。")

PAGE = {
    "title": Text(en="Errand demo", zh="Errand 演示"),
    "tagline": Text(
        en="The real server, between emulators of WeCom and Slack. Play anyone.",
        zh="真实的服务，模拟的企业微信和 Slack，角色任你选。",
    ),
    "WeCom": Text(en="WeCom", zh="企业微信"),
    "Slack": Text.same("Slack"),
    "try": Text(en="Try this", zh="试一试"),
    "says": Text(en="writes", zh="发送"),
    "clicks": Text(en="clicks", zh="点击"),
    "sees": Text(en="sees", zh="收到"),
    "done": Text(en="done", zh="已完成"),
    "people": Text(en="Play as", zh="扮演"),
    "groups": Text(en="Groups", zh="群聊"),
    "you_are": Text(en="You are {name}", zh="你是 {name}"),
    "reports_to": Text(en="reports to {name}", zh="上级：{name}"),
    "operator": Text(en="operator", zh="运维人员"),
    "group": Text(en="Errand posts reports here", zh="Errand 在这里发布报表"),
    "no_messages": Text(
        en="No messages yet. Write one, or pick a suggestion.", zh="还没有消息。输入一条，或选择下方的示例。"
    ),
    "no_reports": Text(en="The first report is on its way.", zh="第一份报表即将送达。"),
    "unread": Text(en="unread", zh="条未读"),
    "suggestions": Text(en="Suggestions", zh="示例消息"),
    "message": Text(en="Message Errand", zh="发消息给 Errand"),
    "send": Text(en="Send", zh="发送"),
    "attach": Text(en="Attach files", zh="添加附件"),
    "remove": Text(en="Remove", zh="移除"),
    "cancel": Text(en="Cancel", zh="取消"),
    "app": Text(en="APP", zh="应用"),
    "console": Text(
        en="Send the word console for a sign-in link to the web console. "
        "{name} is the operator, and sees everything there.",
        zh="发送“控制台”可获得网页控制台的登录链接。{name} 是运维人员，可以查看全部内容。",
    ),
    "stopped": Text(
        en="The demo has stopped. Start it again with: errand demo --web",
        zh="演示已停止。重新启动：errand demo --web",
    ),
    "failed": NOT_TAKEN,
}
