"""Feishu (飞书), which is called Lark outside China."""
