"""WeCom: the self-built app and the smart bot, in and out, and group webhooks."""
