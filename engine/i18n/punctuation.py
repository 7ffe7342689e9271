"""What stands between the parts of a list, or between sentences."""

from config.text import Text, Written
from engine.i18n import pgettext

COMMA = pgettext("comma", ", ")
SENTENCES = Written({"en": " ", "zh": ""})
NEWLINE = Text.same("\n")
