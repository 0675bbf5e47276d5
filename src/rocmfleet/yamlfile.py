"""YAML as people write it: 3.10 stays 3.10, and every key remembers its line."""

import codecs
from pathlib import Path
from typing import Any

import yaml

from rocmfleet.errors import InputError

MAX_BYTES = 20_000_000
MAX_DEPTH = 100
MAX_VALUES = 2_000_000
NO_VAULT = "Ansible Vault is not supported. Use an inventory whose variables are not encrypted."
_MERGE = "tag:yaml.org,2002:merge"


class Mapping(dict[str, Any]):
    """A mapping that can say where each of its keys was written."""

    def __init__(self) -> None:
        super().__init__()
        self.places: dict[str, str] = {}

    def take(self, other: "Mapping") -> None:
        self.update(other)
        self.places.update(other.places)


def read_text(path: Path) -> str:
    """Decode UTF-8, or UTF-16 with a byte order mark, as Windows editors save it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than {MAX_BYTES // 10**6} MB. Split it.")
        raw = path.read_bytes()
        wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = raw.decode("utf-16" if wide else "utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    if text.startswith("$ANSIBLE_VAULT"):
        raise InputError(f"{path}: {NO_VAULT}")
    return text


def load_file(path: Path) -> Any:
    return load_text(read_text(path), str(path))


def load_text(text: str, origin: str, trusted: bool = False) -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        if not trusted:
            _check_depth(text, loader, origin)
        root = yaml.compose(text, loader)
        return None if root is None else _Builder(origin).build(root, 0)
    except yaml.MarkedYAMLError as error:
        lines = text.splitlines()
        line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
        fix = "Indent with spaces, not tabs." if "\t" in lines[line] else "Correct the YAML."
        raise InputError(f"{origin}:{line + 1}: {error.problem}. {fix}") from None
    except yaml.YAMLError:
        raise InputError(f"{origin}: holds control characters. Save it as UTF-8 text.") from None


def _check_depth(text: str, loader: Any, origin: str) -> None:
    # libyaml's composer recurses in C, so deep nesting would crash the process.
    depth = 0
    for event in yaml.parse(text, loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{origin}: nested more than {MAX_DEPTH} deep. Flatten it.")


class _Builder:
    """Turns nodes into plain values, with a budget that aliases cannot multiply."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.built = 0

    def place(self, node: yaml.Node) -> str:
        return f"{self.origin}:{node.start_mark.line + 1}"

    def build(self, node: yaml.Node, depth: int) -> Any:
        self.built += 1
        if depth > MAX_DEPTH or self.built > MAX_VALUES:
            raise InputError(f"{self.place(node)}: aliases expand too far. Use fewer of them.")
        if node.tag.startswith("!vault"):
            raise InputError(f"{self.place(node)}: {NO_VAULT}")
        if not node.tag.startswith(("tag:yaml.org,2002:", "!unsafe")):
            raise InputError(
                f"{self.place(node)}: the tag {node.tag} is not supported. Write the value itself."
            )
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, depth + 1)
        return _scalar(node.tag.rpartition(":")[2], node.value)

    def mapping(self, node: yaml.MappingNode, depth: int) -> Mapping:
        result, written = Mapping(), set()
        for key_node, value_node in node.value:
            key, value, place = key_node.value, self.build(value_node, depth), self.place(key_node)
            if key_node.tag == _MERGE:
                _merge(result, value, place)
            elif not isinstance(key, str):
                raise InputError(f"{place}: a key must be plain text. Quote it.")
            elif key in written:
                raise InputError(f"{place}: {key} is also at {result.places[key]}. Keep one.")
            else:
                written.add(key)
                result[key], result.places[key] = value, place
        return result


def _merge(into: Mapping, value: Any, place: str) -> None:
    for other in value if isinstance(value, list) else [value]:
        if not isinstance(other, Mapping):
            raise InputError(f"{place}: << needs a mapping. Point it at one.")
        for key in (key for key in other if key not in into):
            into[key], into.places[key] = other[key], other.places[key]


def _scalar(kind: str, text: str) -> Any:
    """Floats, dates, octal and 1002:1234 all stay the text that was typed."""
    if kind == "null":
        return None
    if kind == "bool":
        return text.lower() in ("yes", "true", "on")
    if kind == "int" and text.isdigit() and len(text) < 20 and str(int(text)) == text:
        return int(text)
    return text
