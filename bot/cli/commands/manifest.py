"""`errand slack manifest`."""

import re

from adapters.slack.manifest import MAX_NAME_CHARACTERS, manifest_of
from bot.cli.output import WrongUsage, print_json


def print_manifest(name: str, url: str | None) -> None:
    if not 0 < len(name.strip()) <= MAX_NAME_CHARACTERS:
        raise WrongUsage(f"Slack takes a --name of 1 to {MAX_NAME_CHARACTERS} characters.")
    if url is not None and not re.fullmatch(r"https://[^\s/?#@]+(/[^\s?#]*)?", url):
        raise WrongUsage("Give --url the public HTTPS address that leads to Errand, such as https://errand.example.com")
    print_json(manifest_of(name.strip(), url))
