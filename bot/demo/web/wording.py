"""The page's own words. Messages are in the language of the person who gets them."""

from config.text import Text
from engine.i18n import _

CONSOLE = _("console")
NOW = _("In the demo it is {day}, {time} {zone}")

NOT_TAKEN = _("Errand did not answer. Try again.")
GONE = _("That is no longer on the screen.")
EMPTY = _("Write something, or attach a file.")
TOO_LARGE = _("Attach up to {count} files, of {size} MB in all.")
BAD_ANSWER = _("The answer is missing or too long.")

PAGE = {
    "title": _("Errand demo"),
    "tagline": _("The real server, between emulators of WeCom, Slack and Feishu. Play anyone."),
    "WeCom": _("WeCom"),
    "Slack": Text.same("Slack"),
    "Feishu": _("Feishu"),
    "try": _("Try this"),
    "says": _("writes"),
    "says_on_feishu": _("writes in Feishu"),
    "clicks": _("clicks"),
    "sees": _("sees"),
    "done": _("done"),
    "people": _("Play as"),
    "groups": _("Groups"),
    "you_are": _("You are {name}"),
    "reports_to": _("reports to {name}"),
    "operator": _("operator"),
    "group": _("Errand posts reports here"),
    "group_without_bot": _("A group's webhook only posts. To write in a group, pick a Slack channel."),
    "mention": _("Message @Errand as {name}"),
    "no_messages": _("No messages yet. Write one, or pick a suggestion."),
    "second_account": _("{name} has two messengers. Write here, and new cards will come here too."),
    "no_reports": _("The first report is on its way."),
    "unread": _("unread"),
    "suggestions": _("Suggestions"),
    "message": _("Message Errand"),
    "send": _("Send"),
    "attach": _("Attach files"),
    "remove": _("Remove"),
    "cancel": _("Cancel"),
    "search": _("Search"),
    "optional": _("(optional)"),
    "app": _("APP"),
    "console": _(
        "Send the word console for a sign-in link to the web console. "
        "{name} is the operator, and sees everything there."
    ),
    "stopped": _("The demo has stopped. Start it again with: errand demo --web"),
    "failed": NOT_TAKEN,
}
