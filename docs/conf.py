"""The manual as a site: `sphinx-build -W docs docs/_build/html`. It needs no network.

The pages are plain Markdown, written for a Git host. What only the site needs is added as Sphinx reads them:
the table of contents from the lists of `index.md`, the gallery's thumbnails, and two outside pages.
"""

import re
from pathlib import Path

import thermolearn as tl

DOCS = Path(__file__).resolve().parent
COPIES = {"../config/README.md": "_included/config.md", "../CHANGELOG.md": "_included/changelog.md"}

project = "thermolearn"
release = tl.__version__
extensions = ["myst_parser"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3
myst_enable_extensions = ["html_image"]
html_theme = "furo"
html_title = f"thermolearn {release}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]


def copy_outside_pages(app):
    for source, copy in COPIES.items():
        text = re.sub(r"\]\((\.\./)?docs/", "](../", (DOCS / source).read_text(encoding="utf-8"))
        (DOCS / copy).parent.mkdir(exist_ok=True)
        (DOCS / copy).write_text(text.replace("](config/README.md", "](config.md"), encoding="utf-8")


def with_contents(index):
    """The index, with a hidden table of contents for each section that lists pages."""
    sections = re.split(r"^(?=## )", index, flags=re.M)
    for place, section in enumerate(sections):
        if pages := re.findall(r"^- \[(.+?)\]\((.+?)\.md\)", section, re.M):
            caption = section.partition("\n")[0].removeprefix("## ")
            entries = "".join(f"{title} <{page}>\n" for title, page in pages)
            sections[place] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n\n"
    return "".join(sections)


def with_thumbnails(gallery):
    """The gallery, opened by a sheet of all its pictures. Each links to its entry."""
    entry = re.compile(r"^### (.+)\n\n!\[.*\]\((gallery/(.+)\.png)\)", re.M)
    sheet = " ".join(f"[![{title}]({path})](#picture-{name})" for title, path, name in entry.findall(gallery))
    opening, _, rest = entry.sub(r"(picture-\3)=\n\g<0>", gallery).partition("\n## ")
    return f"{opening}\n```{{container}} thumbnails\n{sheet}\n```\n\n## {rest}"


def adapt_page(app, name, source):
    text = source[0]
    for outside, copy in COPIES.items():
        text = text.replace(f"]({outside}", f"]({copy}")
    text = text.replace("```snakemake", "```python")  # the nearest language that Pygments knows
    if name == "index":
        text = with_contents(text)
    if name == "gallery":
        text = with_thumbnails(text)
    # A site cannot show a folder of the repository, so such a link keeps only its text.
    source[0] = re.sub(r"\[([^\]]+)\]\(\.\./[\w/]+\)", r"\1", text)


def setup(app):
    app.connect("builder-inited", copy_outside_pages)
    app.connect("source-read", adapt_page)
