"""`errand translate`."""

from collections import Counter
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from bot.cli.message_places import PLACES, places_of_messages
from bot.cli.output import WrongUsage
from config.catalogues import SOURCE_LANGUAGE, forms_of
from config.files import read_text, unwritable
from config.languages import FOLDER, errands_messages, parse_catalogue
from config.text import is_language
from config.workspace import read_settings


def write_catalogue(root: Path, language: str) -> None:
    """Writes every message that Errand has, and keeps the translations that the file has already."""
    if language == SOURCE_LANGUAGE or not is_language(language):
        raise WrongUsage(f"Errand's English cannot be translated into `{language}`. Give an ISO code, such as fr.")
    read_settings(root)
    file = f"{FOLDER}/{language}.po"
    if (root / file).exists():
        catalogue = parse_catalogue(file, read_text(root, file))
    else:
        heading = "# Write each translation as its msgstr, and keep the {placeholders}. An empty one is not used."
        catalogue = Catalog(locale=language, header_comment=heading, project="Errand", fuzzy=False)
    template = _template()
    counts = Counter(message.auto_comments[0] for message in template if message.id)
    catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
    catalogue.charset = "utf-8"
    content = BytesIO()
    write_po(content, catalogue, width=120, no_location=True)
    try:
        (root / FOLDER).mkdir(exist_ok=True)
        (root / file).write_bytes(content.getvalue())
    except OSError as error:
        raise unwritable(file, error) from error
    translated = sum(any(forms_of(message.string)) for message in catalogue if message.id)
    print(f"Wrote {root / file}: {translated} of {len(catalogue)} messages are translated in it.")
    print(f"They are grouped by where they are shown: {', '.join(f'{place} {counts[place]}' for place in PLACES)}.")
    print("Fill in its msgstr lines, and then run `errand check`.")


def _template() -> Catalog:
    """Each message under a comment that says where it is shown."""
    template, places = Catalog(), places_of_messages()
    for place in PLACES:
        for message in errands_messages():
            if places.get((forms_of(message.id)[0], message.context), "chat") == place:
                template.add(message.id, context=message.context, auto_comments=[place])
    return template
