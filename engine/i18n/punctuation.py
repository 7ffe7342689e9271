"""What stands between the parts of a list, or between sentences."""

from config.text import Text
from engine.i18n import pgettext

COMMA = pgettext("comma", ", ")
COLON = pgettext("colon", ": ")
# Chinese has no space here, and to gettext an empty translation is a missing one.
SENTENCES = pgettext("between sentences", "{before} {after}").format(before="", after="")
NEWLINE = Text.same("\n")
