"""Renders Markdown from the tree. None of its own HTML survives, and it loads nothing."""

import posixpath
import re
from html import escape
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from web.pages.highlight import highlight
from web.pages.routing import link
from xref.model.languages import named

LARGEST_README = 300_000

# HTML is parsed only so that its tags can be dropped rather than shown.
_MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


def render_markdown(text: str, folder: str, top: str = "") -> Markup:
    """Relative links start from `folder`, and those that open with a slash from `top`."""
    blocks = _MARKDOWN.parse(text)
    for position, block in enumerate(blocks):
        _tame(block, folder, top)
        for inline in block.children or ():
            _tame(inline, folder, top)
        if block.type == "inline" and blocks[position - 1].type == "heading_open":
            anchor = f'<a name="{escape(_slug(block.content))}"></a>'
            block.children = [Token("html_inline", "", 0, content=anchor), *(block.children or ())]
    return Markup(_MARKDOWN.renderer.render(blocks, _MARKDOWN.options, {}))


def _tame(token: Token, folder: str, top: str) -> None:
    token.attrs.pop("style", None)  # Tables align by it, and the content security policy forbids it.
    if token.type == "html_inline":
        token.content = ""
    elif token.type == "html_block":
        words = Markup(token.content).striptags()
        token.content = f"<p>{escape(words)}</p>" if words else ""
    elif token.type == "image":
        label = escape(token.content or "image")
        token.type, token.content, token.children = (
            "html_inline",
            f'<span class="picture">{label}</span>',
            None,
        )
    elif token.type == "fence":
        language = named(token.info.strip().partition(" ")[0])
        code = highlight(token.content.rstrip("\n").split("\n"), language.name if language else "text")
        token.type, token.content = "html_block", "<pre><code>{}</code></pre>".format("\n".join(code))
    elif token.type == "link_open":
        token.attrs["href"] = _address(str(token.attrs.get("href", "")), folder, top)
        token.attrs["rel"] = "noreferrer nofollow"


def _address(target: str, folder: str, top: str) -> str:
    try:
        parts = urlsplit(target)
    except ValueError:
        return "#"
    if parts.scheme or parts.netloc:
        return target if parts.scheme in ("http", "https", "mailto", "") else "#"
    fragment = f"#{parts.fragment}" if parts.fragment else ""
    if not parts.path:
        return fragment
    start = top if parts.path.startswith("/") else folder
    return link("xref", posixpath.normpath(f"/{start}/{unquote(parts.path)}").lstrip("/")) + fragment


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).strip().replace(" ", "-")
