"""Finds and reads evalhub.toml."""

import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from scoring.errors import BadInput
from scoring.formats.cells import within
from scoring.providers.tables import DRAW, PLAIN, Judge, Model, Prices, Provider, Table, Template

FILE_NAME = "evalhub.toml"
POLICY_TABLES = ("gate", "budgets", "screen", "routing", "alerts")
TABLES = ("providers", "models", "templates", "judges", *POLICY_TABLES)

T = TypeVar("T", bound=Table)


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    providers: dict[str, Provider] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    templates: dict[str, Template] = field(default_factory=lambda: {DRAW.name: DRAW})
    judges: dict[str, Judge] = field(default_factory=dict)
    # Checked by the features that own them.
    gate: dict[str, Any] = field(default_factory=dict)
    budgets: dict[str, Any] = field(default_factory=dict)
    screen: dict[str, Any] = field(default_factory=dict)
    routing: dict[str, Any] = field(default_factory=dict)
    alerts: dict[str, Any] = field(default_factory=dict)

    def model(self, alias: str) -> Model:
        return self._named("models", self.models, alias)

    def judge(self, name: str) -> Judge:
        return self._named("judges", self.judges, name)

    def template(self, name: str | None) -> Template:
        """Without a name, the template that sends a prompt as it is."""
        return self._named("templates", self.templates, name) if name else PLAIN

    def _named(self, section: str, tables: Mapping[str, T], name: str) -> T:
        if name in tables:
            return tables[name]
        if self.path is None:
            raise BadInput(
                f"[{section}.{name}] belongs in {FILE_NAME}, and there is no such file. "
                "Write one in the working folder, or set EVALHUB_CONFIG."
            )
        raise BadInput(f"{self.path} has no [{section}.{name}].{_hint(name, tables)}")


def load_config(fallback_folder: Path | None = None) -> Config:
    """The file at EVALHUB_CONFIG, else in the working folder, else in the fallback, else none."""
    if named := os.environ.get("EVALHUB_CONFIG"):
        path = Path(named).expanduser()
        return read_config(path / FILE_NAME if path.is_dir() else path)
    for folder in (Path.cwd(), fallback_folder):
        if folder and (folder / FILE_NAME).is_file():
            return read_config(folder / FILE_NAME)
    return Config()


def read_config(path: Path) -> Config:
    text = read_text(path)
    with within(str(path)):
        return _config(path, parse_toml(text))


def read_text(path: Path, most: int = -1) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(most)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"This is not TOML: {error}") from None


def _config(path: Path, document: dict[str, Any]) -> Config:
    for key, value in document.items():
        if key not in TABLES:
            raise BadInput(f"{key} is not a known table.{_hint(key, TABLES)}")
        if not isinstance(value, dict):
            raise BadInput(f"{key} should be a table, written [{key}].")
    providers = _section(document, "providers", Provider)
    models = _section(document, "models", Model, provider=providers)
    return Config(
        path=path,
        providers=providers,
        models=models,
        templates={DRAW.name: DRAW} | _section(document, "templates", Template),
        judges=_section(document, "judges", Judge, model=models),
        **{key: document.get(key, {}) for key in POLICY_TABLES},
    )


def _section(
    document: dict[str, Any], section: str, kind: type[T], **links: Mapping[str, Table]
) -> dict[str, T]:
    """Read each [section.NAME]. `links` gives the tables that a key of that name may refer to."""
    tables = {}
    for name, values in document.get(section, {}).items():
        place = f"{section}.{name}"
        if not isinstance(values, dict):
            raise BadInput(f"{place} should be in a table with a name, such as [{section}.main].")
        if "name" in values:
            raise BadInput(f"{place}.name is not a known key: the heading gives the name.")
        for key in links.keys() & values.keys():
            target = str(values[key])
            if target not in links[key]:
                raise BadInput(f"{place}.{key} names none of [{key}s].{_hint(target, links[key])}")
            values[key] = links[key][target]
        tables[name] = validated(place, kind, values | {"name": name})
    return tables


def validated(place: str, kind: type[T], values: Mapping[str, Any]) -> T:
    """The table at `place`. A mistake in it names its key."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise BadInput(" ".join(_mistake(place, kind, each) for each in error.errors())) from None


def _mistake(place: str, kind: type[Table], detail: Mapping[str, Any]) -> str:
    key = ".".join([place, *map(str, detail["loc"])])
    match detail["type"]:
        case "missing":
            return f"{key} is missing."
        case "extra_forbidden":
            known = (Prices if len(detail["loc"]) > 1 else kind).model_fields.keys() - {"name"}
            return f"{key} is not a known key.{_hint(detail['loc'][-1], known)}"
        case "model_type" | "dict_type":
            return f"{key} should be a table."
        case "value_error":
            return f"{key} {detail['ctx']['error']}."
    return f"{key} {detail['msg'].removeprefix('Input ').removeprefix('String ')}."


def _hint(name: str, known: Collection[str]) -> str:
    if close := get_close_matches(name.lower(), known, n=1):
        return f" Did you mean {close[0]}?"
    return f" Choose from: {', '.join(sorted(known))}." if known else ""
