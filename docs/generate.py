"""Writes docs/settings.md from the settings model."""

import json
from pathlib import Path

from rocmfleet.settings import Settings

PAGE = Path(__file__).with_name("settings.md")
HEAD = """# Settings

Settings are flat pyinfra host data. A list may also be written as `"rocm, dkms"`. An unknown
`rocm_*` key is an error. `make docs` writes this page from `src/rocmfleet/settings/`.

| Key | Default | Meaning |
|---|---|---|
"""


def settings_page() -> str:
    defaults = Settings().model_dump(mode="json")
    rows = []
    for name, field in Settings.model_fields.items():
        value = defaults[name]
        shown = "none" if value in (None, [], {}) else f"`{json.dumps(value)}`".replace('"', "")
        rows.append(f"| `{field.alias}` | {shown} | {field.description} |\n")
    return HEAD + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(settings_page())
