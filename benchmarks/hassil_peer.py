"""Home Assistant's test sentences, and hassil's answers from the same templates."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from hassil import Intents, TextSlotList, recognize_best

from nestling import Call


class Test(NamedTuple):
    text: str
    call: Call
    home: dict[str, Any]


def _load(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text())


def tests_of(root: Path) -> Iterator[Test]:
    for path in sorted(root.glob("tests/en/*/*.yaml")):
        home = _load(path)
        for test in home["tests"]:
            call = Call(path.parent.name, test.get("slots") or {})
            yield from (Test(text, call, home) for text in test["sentences"])


class Hassil:
    """It cannot load the current layout, so the files are merged as Home Assistant's own build does."""

    def __init__(self, root: Path, folders: Iterable[Path]) -> None:
        merged = {"language": "en", "intents": {}, "lists": {}, "expansion_rules": {}}
        merged["skip_words"] = _load(root / "sentences/en/_common.yaml")["skip_words"]
        for path in [
            *root.glob("lists/*.yaml"),
            *root.glob("lists/en/*.yaml"),
            *root.glob("rules/en/*.yaml"),
        ]:
            for key in ("lists", "expansion_rules"):
                merged[key] |= _load(path).get(key, {})
        catalogue = _load(root / "intents.yaml")
        for path in sorted(path for folder in folders for path in folder.glob("*.yaml")):
            combination = catalogue[path.parent.name]["slot_combinations"][path.stem]
            for block in _load(path)["data"]:
                if domains := block.get("name_domains"):
                    is_group = isinstance(domains, str)
                    block["requires_context"] = {
                        "domain": combination["name_domain_groups"][domains] if is_group else domains
                    }
                if domain := block.get("inferred_domain"):
                    block["slots"] = {"domain": domain}
                merged["intents"].setdefault(path.parent.name, {"data": []})["data"].append(block)
        self._intents = Intents.from_dict(merged)

    def call(self, text: str, home: dict[str, Any]) -> Call | None:
        def listed(key: str) -> TextSlotList:
            rows = [
                (own["name"], own["name"], {"domain": own["domain"]} if "domain" in own else {})
                for own in home.get(key, ())
            ]
            return TextSlotList.from_tuples(rows, allow_template=False)

        lists = {"name": listed("entities"), "area": listed("areas"), "floor": listed("floors")}
        found = recognize_best(text, self._intents, slot_lists=lists, best_slot_name="name")
        return found and Call(found.intent.name, {own.name: own.value for own in found.entities_list})
