"""The parts of the manual that need a run: the gallery's pictures, and the list of stored variables.

`python docs/from_results.py results` takes them from a finished default run in that folder, which it only
reads. Studies that are not there are run in `docs/_build/results`. Both parts are committed, so that the
site builds without computing anything, and a Git host shows the pictures.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import generate
from generate import DOCS, Example
from PIL import Image

import thermolearn as tl

OWN_RESULTS = DOCS / "_build/results"
WIDTH, COLOURS = 900, 256  # of a picture: enough to read its labels, in a small file
NOTICE = "<!-- Written by `python docs/from_results.py results`. Edit the code, and run that again. -->"


def study_folders(results: Path) -> list[tuple[Example, Path]]:
    """Each example that draws a figure or is in the default run, with the folder that holds its results."""
    found, missing = [], {}
    for example in generate.examples():
        folder = results / example.name
        if folder.exists() and all((folder / f"figures/{one.name}.png").exists() for one in example.figures):
            found.append((example, folder))
        elif example.figures:
            found.append((example, OWN_RESULTS / example.name))
            missing[example.name] = keys = dict(example.keys)
            if "file" in keys:
                keys["file"] = generate.EXAMPLE_FILES / keys["file"]
    tl.run({"results": OWN_RESULTS, "style": {"formats": ["png"]}, "studies": missing}, cores=1)
    return found


def copy_pictures(studies: list[tuple[Example, Path]]) -> None:
    for old in DOCS.glob("gallery/*.png"):
        old.unlink()
    for example, folder in studies:
        for figure in example.figures:
            picture = Image.open(folder / f"figures/{figure.name}.png").convert("RGB")
            picture.thumbnail((WIDTH, 2 * WIDTH), Image.Resampling.LANCZOS)
            picture = picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=100)
            picture.save(example.picture(figure), optimize=True)


def variables(studies: list[tuple[Example, Path]]) -> Iterator[str]:
    yield "# Tables and their variables"
    yield (
        "The studies of [the gallery](gallery.md) write these tables. They are listed with the "
        "descriptions that the files hold. Other keys can add variables, which [the API](api.md) lists. "
        "A variable `x_se` is the standard error of `x`."
    )
    kinds: dict[str, dict[str, dict[str, str]]] = {}
    for example, folder in studies:
        for file, table in tl.load(folder).items() if any(folder.glob("*.nc")) else ():
            meanings = kinds.setdefault(example.kind, {}).setdefault(file, {})
            for name, values in table.items():
                meanings.setdefault(name, values.attrs["long_name"])
    for kind, files in kinds.items():
        yield f"## `kind: {kind}`"
        for file, meanings in files.items():
            rows = [
                [f"`{name}`" + (f", `{name}_se`" if f"{name}_se" in meanings else ""), meaning]
                for name, meaning in meanings.items()
                if not name.endswith("_se")
            ]
            yield generate.table([f"in `{file}.nc`", "meaning"], rows)


if __name__ == "__main__":
    studies = study_folders(Path(sys.argv[1]))
    copy_pictures(studies)
    (DOCS / "variables.md").write_text("\n\n".join([NOTICE, *variables(studies)]) + "\n", encoding="utf-8")
    generate.write()
