"""YAML as people type it. Imported late, since PyYAML is slow to import."""

import io
import re
from typing import Any

import yaml

from scoring.errors import BadInput
from scoring.formats.cells import quoted
from scoring.formats.decoding import open_text


class _Loader(yaml.BaseLoader):
    """Leaves scalars as text, so that the label "No" or the name "1.10" stays what was typed."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise BadInput(f"Line {line}: the key {quoted(key.value)} is given twice.")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_NULL = "tag:yaml.org,2002:null"
_Loader.add_implicit_resolver(_NULL, re.compile("^(~|null|Null|NULL)$"), list("~nN"))
_Loader.add_constructor(_NULL, lambda loader, node: None)


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        if re.search("[\x85\u2028\u2029]", value):  # YAML takes these for line breaks.
            style = '"'
        elif "\n" in value:
            style = "|"
        return super().represent_scalar(tag, value, style)


def load(data: bytes) -> object:
    try:
        return yaml.load(open_text(io.BytesIO(data)).read(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(
            f"Line {line} is not valid YAML: {error.problem}. "
            "Use plain spaces, not tabs or no-break spaces, and quote text that holds a colon."
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise BadInput("The file is not YAML text. Save it as UTF-8.") from None
    except RecursionError:
        raise BadInput("The YAML is too deeply nested.") from None


def dump(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=88)
