"""MkDocs hooks that let one set of Markdown files serve both the repository and the site."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[2]
LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")
COPIES = "repository"  # the site's folder for linked files that lie outside docs/


def on_config(config):
    """Add each page that `nav` does not list to the section that is named after its folder."""
    for entry in config.nav:
        ((title, pages),) = entry.items()
        for path in sorted(Path(config.docs_dir).glob(f"{title.lower()}/*.md")):
            if (page := path.relative_to(config.docs_dir).as_posix()) not in pages:
                pages.append(page)


def on_files(files, config):
    """Copy into the site the files outside docs/ that a page links to, such as configs and results."""
    pages = list(files.documentation_pages())
    while pages:
        page = pages.pop()
        for link in LINK.findall(page.content_string):
            target = _linked_file(page, link)
            if target.is_file() and not files.get_file_from_path(uri := _site_path(target)):
                copy = File.generated(
                    config, uri, abs_src_path=str(target), inclusion=InclusionLevel.NOT_IN_NAV
                )
                files.append(copy)
                if copy.is_documentation_page():
                    pages.append(copy)


def on_page_markdown(markdown, page, **_):
    """Point links at those copies."""

    def relinked(link):
        target = _linked_file(page.file, link[0])
        if not target.is_file():
            return link[0]
        return posixpath.relpath(_site_path(target), posixpath.dirname(page.file.src_uri) or ".")

    return LINK.sub(relinked, markdown)


def _linked_file(page: File, link: str) -> Path:
    return (Path(page.abs_src_path).parent / link).resolve()


def _site_path(file: Path) -> str:
    path = file.relative_to(ROOT.resolve()).as_posix()
    return path.removeprefix("docs/") if path.startswith("docs/") else f"{COPIES}/{path}"
