"""What can be seen to be wrong with signing in, without asking any provider."""

from collections.abc import Iterator

from config.people import some_of
from config.problems import Problem
from config.sign_in import Oidc
from config.workspace import Workspace

_SELF_CHOSEN = ("name", "given_name", "family_name", "nickname", "preferred_username", "phone_number")


def sign_in_problems(workspace: Workspace) -> Iterator[Problem]:
    """Only warnings, since the link from the bot works regardless."""
    settings, origin = workspace.settings, workspace.settings_origin
    if not (settings.oidc or any(section.signs_in for section in settings.messenger_sections)):
        return
    address, fix = settings.console_url, "Set `console.url` to the https:// address at which people reach Errand."
    if not settings.http.enabled:
        message = "Signing in is set up, but the server has no port, and so no console."
        yield origin.problem(("http", "enabled"), message, "Turn `http.enabled` on.", warning=True)
    elif not address:
        message = "Signing in has no redirect address that other machines can reach."
        yield origin.problem(("console",), message, fix, warning=True)
    elif not address.startswith("https://"):
        message = "The redirect address for signing in is not HTTPS, which most providers refuse."
        yield origin.problem(("console", "url"), message, fix, warning=True)
    if settings.oidc:
        for key, message, fix in _matching_problems(settings.oidc, workspace):
            yield origin.problem(("oidc", key), message, fix, warning=True)


def _matching_problems(oidc: Oidc, workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    people, file = oidc.people_by_account(workspace.directory), workspace.directory.file
    if not people:
        message = f"Nobody in {file} has a value in the column `{oidc.column}`, so nobody can sign in with OIDC."
        yield "column", message, "Fill it in, or name another in `oidc.column`."
    if sharing := [person.id for group in people.values() if group[1:] for person in group]:
        message = f"{some_of(sharing)} share their `{oidc.column}` with someone, so they cannot sign in with OIDC."
        yield "column", message, f"Give each their own in {file}."
    if oidc.claim in _SELF_CHOSEN:
        message = f"Whoever can edit their own `{oidc.claim}` at the provider can sign in as a colleague."
        yield "claim", message, "Make sure that nobody can, or use `sub` or `email`."
