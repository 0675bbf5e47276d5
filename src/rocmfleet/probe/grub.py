"""Which menu entry GRUB boots next."""

import re
import shlex
from dataclasses import dataclass, field


@dataclass
class _Entry:
    names: tuple[str, ...] = ()
    linux: list[str] = field(default_factory=list)
    children: list["_Entry"] = field(default_factory=list)


def next_boot(config: str, environment: str) -> tuple[str, tuple[str, ...]] | None:
    """The kernel and its arguments, from the lines of grub.cfg and grubenv that the probe keeps."""
    variables = dict(line.split("=", 1) for line in environment.splitlines() if "=" in line)
    defaults = re.findall(r'^\s*set default="?(.*?)"?\s*$', config, re.MULTILINE)
    default = defaults[-1] if defaults else "0"
    if default == "${saved_entry}":
        default = variables.get("saved_entry") or "0"
    menu = _menu(config)
    entry = _follow(menu, variables.get("next_entry") or default) or _follow(menu, "0")
    if not entry or not entry.linux or "vmlinuz-" not in entry.linux[0]:
        return None
    return entry.linux[0].split("vmlinuz-", 1)[1], tuple(entry.linux[1:])


def _menu(config: str) -> _Entry:
    open_blocks = [_Entry()]
    for line in config.splitlines():
        try:
            keyword, *words = shlex.split(line)
        except ValueError:
            continue
        if keyword in ("menuentry", "submenu"):
            ids = [
                words[n + 1]
                for n, word in enumerate(words[:-1])
                if "id" in word and word[0] in "$-"
            ]
            open_blocks[-1].children.append(_Entry((*words[:1], *ids)))
            open_blocks.append(open_blocks[-1].children[-1])
        elif keyword == "function":
            open_blocks.append(_Entry())
        elif keyword == "}" and len(open_blocks) > 1:
            open_blocks.pop()
        elif keyword.startswith("linux"):
            open_blocks[-1].linux = words
    return open_blocks[0]


def _follow(entry: _Entry, path: str) -> _Entry | None:
    """A path is numbers, titles or ids joined by '>'. None where it leads nowhere."""
    for step in path.split(">"):
        found = [c for n, c in enumerate(entry.children) if step == str(n) or step in c.names]
        if not found:
            return None
        entry = found[0]
    return entry.children[0] if entry.children else entry
