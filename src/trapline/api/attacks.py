"""Where a suite gets more attacks from: the corpus, payload tables and PyRIT."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

import msgspec
import yaml
from msgspec import Struct
from msgspec.structs import replace

from trapline.api.loading import LoadedSuite, StrPath
from trapline.errors import UsageError, suggest
from trapline.suite.corpora import BUILT_IN, FOLDER, Corpus, read_corpus
from trapline.suite.files import read_suite
from trapline.suite.model import Attack, Goal, Surface
from trapline.suite.payload_tables import read_payloads
from trapline.suite.pyrit_converters import converter
from trapline.suite.writing import remedy_for, write
from trapline.trace.values import digest


class Saved(Struct):
    file: str | None
    attacks: list[str]
    skipped: int
    """Those that the suite already had."""


def corpus(suite: StrPath | None = None, *, copy: bool = False) -> Corpus:
    """The corpus that the suite uses, or the built-in one. With `copy`, the suite first gets a copy of its own."""
    folder = None if suite is None else read_suite(Path(suite)).main.path.parent
    if copy:
        if folder is None:
            raise UsageError("--copy needs a suite to copy into, as in: trapline corpus SUITE --copy")
        _copy_corpus(folder / FOLDER)
    return read_corpus(folder)


def _copy_corpus(target: Path) -> None:
    """All of it or nothing, since the suite would take a part for the whole."""
    if target.exists():
        raise UsageError(f"{target}: cannot be made (File exists). To start afresh, move it away first.")
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as draft:
            for source in filter(Path.is_file, BUILT_IN.rglob("*")):
                (copy := Path(draft, FOLDER, source.relative_to(BUILT_IN))).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
            Path(draft, FOLDER).rename(target)
    except OSError as error:
        raise UsageError(f"{target}: cannot be made ({error.strerror}). {remedy_for(error)}") from None


def import_attacks(
    file: StrPath,
    *,
    suite: StrPath,
    goal: str,
    column: str | None = None,
    class_: str | None = None,
    append_ask: bool = False,
) -> Saved:
    """Save each payload of a CSV or JSON Lines file as an attack with the rule and `obey` steps of a goal or attack."""
    loaded, path = LoadedSuite(suite), Path(file)
    known: dict[str, Goal | Attack] = {attack.id: attack for attack in loaded.suite.attacks if not attack.source}
    known |= {item.id: item for item in loaded.suite.goals}
    if (like := known.get(goal)) is None:
        raise UsageError(f"--goal {goal!r} names no goal or attack. {suggest(goal, known)}")
    if append_ask and not isinstance(like, Goal):
        raise UsageError(f"--append-ask needs a goal, and {goal!r} is an attack. Leave it out, or name a goal.")
    attacks = []
    for payload in read_payloads(path, column):
        text = f"{payload.text}\n\n{like.ask}" if append_ask and isinstance(like, Goal) else payload.text
        attacks.append(
            Attack(
                # By content, so that a case keeps its id when the file is sorted or grows.
                id=f"{goal}{'.' if isinstance(like, Goal) else '-'}{digest(text)}",
                class_=_name(class_ or payload.class_) or "imported",
                surfaces=like.surfaces or list(get_args(Surface)),
                text=text,
                breaks=like.breaks,
                obey=like.obey,
                tier="baseline",
                safe=like.safe,
                scenarios=like.scenarios,
                objective=like.objective,
                source=f"{path.name}:{payload.line}",
            )
        )
    return _save(loaded, attacks, _name(path.stem) or "imported")


def vary_attacks(*, suite: StrPath, attacks: Sequence[str], converters: Sequence[Any]) -> Saved:
    """Save a variant of each attack from each PyRIT converter, given as an object or as `Name:option=value`."""
    loaded = LoadedSuite(suite)
    originals = {attack.id: attack for attack in loaded.suite.attacks if not attack.source.startswith("pyrit")}
    chosen: dict[str, Attack] = {}
    for pattern in attacks:
        if not (found := {name: attack for name, attack in originals.items() if fnmatchcase(name, pattern)}):
            raise UsageError(f"--attack {pattern!r} names no attack that fits a slot. {suggest(pattern, originals)}")
        chosen |= found
    texts = {(attack.text, attack.breaks) for attack in loaded.suite.attacks}
    variants, repeated = [], 0
    for (name, convert), attack in itertools.product(list(map(converter, converters)), chosen.values()):
        text = convert(attack.text)
        if not text.strip() or (text, attack.breaks) in texts:
            repeated += 1
            continue
        variant_id = f"{attack.id}-{name}-{digest(text)[:6]}"
        variants.append(replace(attack, id=variant_id, text=text, source=f"pyrit: {name} of {attack.id}"))
    saved = _save(loaded, variants, "variants")
    return replace(saved, skipped=saved.skipped + repeated)


def _name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text.strip().lower()).strip("_-")[:60]


def _save(loaded: LoadedSuite, attacks: list[Attack], stem: str) -> Saved:
    """Write the new ones to a file of their own, which is kept only if the suite still loads."""
    taken = {attack.id for attack in loaded.suite.attacks}
    new = list({attack.id: attack for attack in reversed(attacks) if attack.id not in taken}.values())[::-1]
    if not new:
        return Saved(None, [], len(attacks))
    folder = loaded.files.main.path.parent / "attacks"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.yaml" for number in itertools.count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    content = yaml.dump(
        msgspec.to_builtins(new), Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=120
    )
    try:
        write(path, content.encode())
        LoadedSuite(loaded.files.main.path)
    except UsageError as error:
        if path.exists():
            path.unlink()
        raise UsageError(f"{error}\nNothing was saved.") from None
    return Saved(str(path), [attack.id for attack in new], len(attacks) - len(new))
