"""Writes the pages that come from the code: the settings, and the support table."""

import json
from pathlib import Path

from rocmfleet.catalog import load_catalog
from rocmfleet.cli.catalog import tables
from rocmfleet.settings import Settings

HEAD = """# Settings

Settings are flat pyinfra host data. A list may also be written as `"rocm, dkms"`. An unknown
`rocm_*` key is an error. `make docs` writes this page from `src/rocmfleet/settings/`.

| Key | Default | Meaning |
|---|---|---|
"""


def settings_page() -> str:
    defaults = Settings().model_dump(mode="json")
    rows = []
    for name, value in defaults.items():
        field = Settings.model_fields[name]
        shown = "none" if value in (None, [], {}) else f"`{json.dumps(value)}`".replace('"', "")
        rows.append(f"| `{field.alias}` | {shown} | {field.description} |\n")
    return HEAD + "".join(rows)


def support_page() -> str:
    lines = [
        "# Support\n",
        "`make docs` writes this page from the [catalogue](catalog.md). It comes from AMD's",
        "documents and users' reports, not from tests of ours. Old cards have",
        "[faults and rebuilds](old-gpus.md) besides.",
    ]
    for title, headings, rows in tables(load_catalog(None)):
        lines += [f"\n## {title}\n", f"| {' | '.join(headings)} |", f"|{'---|' * len(headings)}"]
        lines += [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, ""])


PAGES = {"settings.md": settings_page, "support.md": support_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page())
