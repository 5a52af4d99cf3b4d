"""What an update does to each file: one that the student has left alone follows the release."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from rbf_jupyter.updates.cells import Record, as_bytes, fingerprint, merge

# The files and the cells of each release that came with no manifest. Never edit it.
EARLIER = Path(__file__).with_name("earlier.json")


@dataclass
class Plan:
    """All that an update will do, by each file's name. It is complete before the first file is touched."""

    before: dict[str, bytes] = field(default_factory=dict)  # the student's files that will change
    after: dict[str, bytes | None] = field(default_factory=dict)  # None removes a file
    done: dict[str, str] = field(default_factory=dict)
    offered: dict[str, bytes] = field(default_factory=dict)  # new files that could not be taken whole
    refused: dict[str, list[str]] = field(default_factory=dict)

    def change(self, name: str, mine: bytes | None, new: bytes | None, said: str) -> None:
        if mine is not None:
            self.before[name] = mine
        self.after[name], self.done[name] = new, said

    def refuse(self, name: str, new: bytes, reasons: list[str]) -> None:
        self.offered[name], self.refused[name] = new, reasons

    def merges(self, name: str, mine: bytes, new: bytes, earlier: list[Record]) -> bool:
        """Merge a notebook, and return whether the student's file could be read as that notebook."""
        try:
            merged = merge(notebook := json.loads(mine), json.loads(new), earlier)
        except (ValueError, LookupError, TypeError, AttributeError):
            return False
        if merged.notebook != notebook:
            said = f"Kept your work, and updated {merged.taken} of the cells in"
            self.change(name, mine, as_bytes(merged.notebook), said)
        if merged.refused:
            self.refuse(name, new, merged.refused)
        return True


def make_plan(folder: Path, files: dict[str, bytes], last: dict[str, str] | None, part: str) -> Plan:
    """`last` has the fingerprints of the folder's last release, and `part` is its place in a whole course."""
    earlier, plan = json.loads(EARLIER.read_bytes()), Plan()
    bases = [last] if last is not None else [_within(part, release["files"]) for release in earlier]
    for name in sorted(set(files).union(*bases)):
        mine = (folder / name).read_bytes() if (folder / name).exists() else None
        new, handed_out = files.get(name), {base.get(name) for base in bases}
        if mine == new:
            continue
        if mine is None:
            plan.change(name, mine, new, "Added")
        elif fingerprint(mine) in handed_out:
            plan.change(name, mine, new, "Removed" if new is None else "Updated")
        elif new is not None:  # a file that the release has dropped stays, once the student has changed it
            is_notebook = name.endswith(".ipynb")
            records = [release["cells"].get(part + name, []) for release in earlier]
            if is_notebook and plan.merges(name, mine, new, records) or fingerprint(new) in handed_out:
                continue
            unreadable = "It is damaged, or has none of the course's cells, so it stays as it is."
            plan.refuse(name, new, [unreadable if is_notebook else "It stays as you changed it."])
    return plan


def _within(part: str, files: dict[str, str]) -> dict[str, str]:
    return {name.removeprefix(part): mark for name, mark in files.items() if name.startswith(part)}
