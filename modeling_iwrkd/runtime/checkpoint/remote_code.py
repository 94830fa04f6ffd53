"""Writes `runtime/` into a checkpoint as one flat folder, since transformers loads only sibling files."""

from __future__ import annotations

import re
import sys
from pathlib import Path

_IMPORT = re.compile(r"^( *from )\.(?:\.(\w+)\.)?(\w+)(?= import )", re.MULTILINE)
_NAMED_IN_CONFIGS = ("configuration_iwrkd", "modeling_parser", "modeling_teacher", "pipeline")


def write_code(model_class: type, folder: Path) -> None:
    """Writes the module of `model_class` and all that it imports. `heads/arcs.py` becomes `heads_arcs.py`.

    A class that was loaded from a checkpoint has flat code already, which is copied as it is. A user's subclass gets
    the code of our class that it derives from.
    """
    here = Path(__file__)
    root = here.parents[1] if here.stem == "remote_code" else here.parent
    homes = (Path(getattr(sys.modules[kind.__module__], "__file__", None) or "") for kind in model_class.__mro__)
    waiting, written = [next(home for home in homes if home.is_relative_to(root))], set()

    def flat_name(path: Path) -> str:
        is_kept = path.parent == root or path.stem in _NAMED_IN_CONFIGS
        return path.stem if is_kept else f"{path.parent.name}_{path.stem}"

    def flat_import(found: re.Match[str]) -> str:
        waiting.append((root / found[2] if found[2] else source.parent) / f"{found[3]}.py")
        return f"{found[1]}.{flat_name(waiting[-1])}"

    while waiting:
        if (source := waiting.pop()) not in written:
            written.add(source)
            code = _IMPORT.sub(flat_import, source.read_text(encoding="utf-8"))
            (folder / f"{flat_name(source)}.py").write_text(code, encoding="utf-8", newline="\n")
