"""The headings and paragraphs of Markdown, HTML and plain text, without their markup."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from engine.answers.documents.terms import HAN, width_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_NUMBER = r"[\d一二三四五六七八九十百零〇]+"
_ARTICLE_NUMBER = rf"第\s*{_NUMBER}\s*[条條]|(?:Article|Clause|§) ?\d+(?:\.\d+)*"
_ARTICLE = re.compile(rf"({_ARTICLE_NUMBER})(?:[\s.:：、]+(?![a-z])|(?=[【(（])|$)")
_CHAPTER = re.compile(rf"第\s*{_NUMBER}\s*(?:章|部分|篇)|(?:Chapter|Part) [\dIVX]+\b|[一二三四五六七八九十]+、")
_NUMBERED = re.compile(rf"(?:\d+(?:\.\d+)*[.、．)]?\s+|\d+[、．]|[(（]{_NUMBER}[)）]|第{_NUMBER}节|Section \d+\W*)")
_BULLET = re.compile(r"[-*•·▪●○◦\uf0b7]\s*")
_QUESTION = re.compile(r"(?:Q\d*|问\d*|问题\d*)\s*[:：.]\s*")
_ENDED = re.compile(r"[.!?:;。！？：；][\"'”’)）]*$")
# What a site generator would have filled in.
_TEMPLATE_TAG = re.compile(r"\{%[^%]{0,500}%\}")
_LONGEST_HEADING = 70
# Below every heading that markup can give.
_CHAPTER_LEVEL, _SECTION_LEVEL, _ARTICLE_LEVEL = 7, 8, 20


class Block(NamedTuple):
    text: str
    # That of a heading. A paragraph has 0.
    level: int = 0
    # Each as its words and its address.
    links: tuple[tuple[str, str], ...] = ()


def markdown_blocks(text: str) -> list[Block]:
    blocks = list(_marked_up(_parser().parse(_TEMPLATE_TAG.sub("", text).replace("\xa0", " "))))
    return list(_with_articles(blocks))


def html_blocks(page: str) -> list[Block]:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(page, "html.parser")
    for unseen in soup.select("title, script, style, nav, footer, noscript, template, [hidden]"):
        unseen.decompose()
    converter = MarkdownConverter(heading_style="atx", escape_misc=True, table_infer_header=True, strip=["img"])
    return markdown_blocks(converter.convert_soup(soup))


def text_blocks(text: str) -> list[Block]:
    """Plain text shows a heading only by its shape, and wraps its paragraphs."""
    text = text.replace("\xa0", " ")
    lines = [line.strip() for line in text.split("\n") if not re.fullmatch(r"\s*[-=_*~]{3,}\s*", line)]
    full = 0.7 * min(100, max(map(width_of, lines), default=0))
    paragraphs: list[str] = []
    for before, line in zip(["", *lines], lines, strict=False):
        starts_anew = any(mark.match(line) for mark in (_ARTICLE, _CHAPTER, _BULLET, _QUESTION))
        has_ended = _ENDED.search(before) and (_NUMBERED.match(line) or _is_short(line) or width_of(before) > 200)
        is_wrapped = before and (width_of(before) >= max(full, 40) or line[:1].islower())
        if line and is_wrapped and not (starts_anew or has_ended):
            paragraphs[-1] = _unwrapped(f"{paragraphs[-1]}\n{line}")
        elif line:
            paragraphs.append(line)
    return list(_with_articles([Block(paragraph) for paragraph in paragraphs]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _marked_up(tokens: Sequence["Token"]) -> Iterator[Block]:
    bullet, header, row = "", list[str](), list[str]()
    for before, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        if token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "• "
        elif token.type in ("fence", "code_block"):
            yield Block(token.content.strip())
        elif token.type == "html_block":
            from bs4 import BeautifulSoup

            if words := " ".join(BeautifulSoup(token.content, "html.parser").get_text(" ").split()):
                yield Block(words)
        elif token.type == "thead_open":
            header = []
        elif token.type == "tr_close" and not header:
            header, row = row, []
        elif token.type == "table_close" and before.type == "thead_close":
            yield Block(" | ".join(filter(None, header)))
        elif token.type == "tr_close":
            # A row is shown without the rest of its table, so it names its columns.
            cells = (f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=False) if cell)
            yield Block(f"• {'; '.join(cells)}")
            row = []
        elif token.type == "inline" and before.type in ("th_open", "td_open"):
            row.append(_words(token.children or ()))
        elif token.type == "inline" and (words := _words(token.children or ())):
            if before.type == "heading_open":
                yield Block(words, int(before.tag[1]))
            elif not bullet and re.fullmatch(r"\*\*[^*]+\*\*", token.content) and _is_short(words):
                yield Block(words, _level_of(words))
            else:
                # Lines that stand apart in the source may each be an article.
                parts = re.split(f"\n(?={_ARTICLE.pattern})", bullet + words)[::2]
                yield from (Block(part, links=tuple(_links(token))) for part in parts)
            bullet = ""


def _links(inline: "Token") -> Iterator[tuple[str, str]]:
    tokens, opened = inline.children or [], 0
    for at, token in enumerate(tokens):
        if token.type == "link_open":
            opened = at
        elif token.type == "link_close" and (words := _words(tokens[opened:at])):
            yield words, str(tokens[opened].attrs.get("href", ""))


def _words(tokens: Sequence["Token"]) -> str:
    parts, is_struck = [], False
    for token in tokens:
        if token.type in ("s_open", "s_close"):
            is_struck = token.type == "s_open"
        elif token.type in ("text", "code_inline") and not is_struck:
            parts.append(token.content)
        elif token.type == "softbreak":
            parts.append("\n")
        elif token.type == "hardbreak" or token.content.startswith("<br"):
            parts.append("\r")
    return _unwrapped("".join(parts)).replace("\r", "\n").strip()


def _unwrapped(text: str) -> str:
    text = re.sub(f"\n(?={_ARTICLE.pattern})", "\r", text)
    return re.sub(f"(?<=[{HAN}，。；：、])\n|\n(?=[{HAN}])", "", text).replace("\n", " ")


def _is_short(line: str) -> bool:
    return 0 < width_of(line) <= _LONGEST_HEADING and not re.search(r"[.,;:!。，；：！]$|[。，；]|[:：]\s*\S", line)


def _level_of(heading: str) -> int:
    if _CHAPTER.match(heading):
        return _CHAPTER_LEVEL
    number = _NUMBERED.match(heading)
    return _SECTION_LEVEL + (number[0].strip(". ").count(".") if number else 0) + bool(heading[0] in "(（")


def _looks_like_heading(block: Block) -> bool:
    number = _NUMBERED.match(block.text) or _CHAPTER.match(block.text)
    words = block.text[number.end() :] if number else block.text
    # A short line with a figure is a fact, or a row of a table.
    is_fact = re.search(r"\d|\||@", re.sub(r"\b20\d\d\b", "", words))
    return not (
        block.level or is_fact or _BULLET.match(block.text) or _ARTICLE.match(block.text) or words[:1].islower()
    ) and _is_short(block.text)


def _with_articles(blocks: list[Block]) -> Iterator[Block]:
    """Numbered articles, chapters and questions become headings."""
    if sum(bool(block.level) for block in blocks) <= 1:
        blocks = list(_with_short_lines(blocks))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if article := _ARTICLE.match(block.text):
            rest = block._replace(text=block.text[article.end() :].strip())
            has_body = following and not following.level and not _ARTICLE.match(following.text)
            if block.level or (has_body and _looks_like_heading(rest)):
                yield Block(block.text, block.level or _ARTICLE_LEVEL)
            else:
                yield from (part for part in (Block(article[1], _ARTICLE_LEVEL), rest) if part.text)
        elif not block.level and (question := _QUESTION.match(block.text)) and block.text.endswith(("?", "？")):
            yield Block(block.text[question.end() :], _ARTICLE_LEVEL)
        elif _CHAPTER.match(block.text) and _looks_like_heading(block):
            yield Block(block.text, _CHAPTER_LEVEL)
        elif block.text:
            yield block


def _with_short_lines(blocks: list[Block]) -> Iterator[Block]:
    """Where no heading is marked, one or two short lines before text are headings, unless a colon leads in."""
    end = 0
    for is_short, group in groupby(blocks, _looks_like_heading):
        lines, start = list(group), end
        end += len(lines)
        if not is_short or end == len(blocks) or (start and blocks[start - 1].text.endswith((":", "："))):
            yield from lines
            continue
        if not start and (len(lines) > 1 or _ARTICLE.match(blocks[end].text)) and not _CHAPTER.match(lines[0].text):
            yield Block(lines.pop(0).text, 1)
        if len(lines) > 2:
            yield from lines
            continue
        yield from (Block(line.text, _CHAPTER_LEVEL) for line in lines[:-1])
        yield from (Block(line.text, _level_of(line.text)) for line in lines[-1:])
