"""Reading HTML, such as a wiki's export, without the furniture around the page."""

import re
from typing import TYPE_CHECKING

from dejahunt.knowledge.documents.layout import escape
from dejahunt.knowledge.limits.markup import refuse_many_elements
from dejahunt.knowledge.text import squeeze

if TYPE_CHECKING:
    from bs4 import Tag

_CONTENT = ("#main-content", "main", "[role=main]", "body")  # the narrowest first
_FURNITURE = (
    "script, style, noscript, template, svg, img, iframe, button, nav, footer, [hidden], [role=navigation], "
    "[role=banner], [role=contentinfo], #breadcrumb-section, #footer, #sidebar, .sidebar, .toc, .toc-macro, "
    ".page-metadata, .headerlink"
)
_LANGUAGE = re.compile(r"(?:language-|lang-|brush: ?)([\w+#-]+)")


def html_to_markdown(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    refuse_many_elements(html.encode(errors="replace"))
    page = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for furniture in page.select(_FURNITURE):
        furniture.extract()
    content = next(filter(None, map(page.select_one, _CONTENT)), page)
    title = _outer_title(page, content)
    for tag in content.select("title"):
        tag.extract()
    _unwrap_layout_tables(content)
    converter = MarkdownConverter(
        heading_style="ATX", escape_misc=True, table_infer_header=True, code_language_callback=_language
    )
    return (f"# {escape(title)}\n\n" if title else "") + converter.convert_soup(content)


def _outer_title(page: "Tag", content: "Tag") -> str:
    """The page's title, unless the content begins with its own."""
    title = page.select_one("h1") or page.select_one("title")
    if (
        title is None
        or title is content.select_one("h1")
        or (title.name == "title" and _has_lone_h2(content))
    ):
        return ""
    return squeeze(title.get_text()).rpartition(" : ")[2]  # Confluence puts the space's name first


def _has_lone_h2(content: "Tag") -> bool:
    return len(content.select("h2")) == 1 and bool(content.select_one("h3"))


def _unwrap_layout_tables(content: "Tag") -> None:
    """A Markdown table cannot hold headings, steps or code, so a table with those becomes plain blocks."""
    for table in content.select("table:has(h1, h2, h3, ol, pre)"):
        for tag in [table, *table.select("thead, tbody, tr, th, td")]:
            tag.name = "div"


def _language(pre: "Tag") -> str:
    named = _LANGUAGE.search(str([tag.attrs for tag in (pre, *pre.select("code"))]))
    return named[1] if named else ""
