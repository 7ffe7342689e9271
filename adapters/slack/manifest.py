"""The manifest from which Slack creates the app, and the scopes in it."""

from typing import Any

PATH = "/slack/events"
MAX_NAME_CHARACTERS = 35
EMAIL_SCOPE = "users:read.email"
# Each bot scope, and what Errand does with it.
SCOPES = {
    "app_mentions:read": "hear mentions in channels",
    "channels:history": "find a post in a public channel after a lost reply",
    "channels:read": "check that no outsiders read a public channel",
    "chat:write": "post and update messages",
    "files:read": "fetch the files that people send",
    "files:write": "share receipts and reports' files",
    "groups:history": "find a post in a private channel after a lost reply",
    "groups:read": "check that no outsiders read a private channel",
    "im:history": "hear direct messages, and find one after a lost reply",
    "im:write": "open a direct conversation",
    "users:read": "tell members from guests, outsiders and leavers",
    EMAIL_SCOPE: "match people by e-mail in `errand people sync`",
}
# A person's own, and asked for apart from the bot's.
SIGN_IN_SCOPES = ("openid",)
BOT_EVENTS = ("app_home_opened", "app_mention", "message.im")


def manifest_of(name: str, public_url: str | None, redirect_uri: str | None = None) -> dict[str, Any]:
    """Without `public_url` the app is in Socket Mode. Without `redirect_uri` nobody can sign in with it."""
    address = {"request_url": public_url.rstrip("/").removesuffix(PATH) + PATH} if public_url else {}
    # Where Slack asks for the options of a menu that is searched.
    menus = {"message_menu_options_url": address["request_url"]} if address else {}
    oauth: dict[str, Any] = {"scopes": {"bot": list(SCOPES)}}
    if redirect_uri:
        oauth["redirect_urls"], oauth["scopes"]["user"] = [redirect_uri], list(SIGN_IN_SCOPES)
    return {
        "display_information": {"name": name, "description": "Carries out requests, and asks for approvals."},
        "features": {
            # Slack makes the bot's username from this one, which must therefore be ASCII.
            "bot_user": {"display_name": name if name.isascii() else "Errand", "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
        },
        "oauth_config": oauth,
        "settings": {
            "socket_mode_enabled": not public_url,
            "event_subscriptions": address | {"bot_events": list(BOT_EVENTS)},
            "interactivity": address | menus | {"is_enabled": True},
            # Errand holds one bot token, and cannot refresh it.
            "token_rotation_enabled": False,
        },
    }
