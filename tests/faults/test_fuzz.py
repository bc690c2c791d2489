"""What the property tests under tests/scoring/ leave out: hangs, archives, and ways to run code."""

import base64
import io
import subprocess
import sys
import zipfile
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from scoring.errors import BadInput
from scoring.formats.columns import Column
from scoring.formats.tables import read_table
from scoring.svg.blind import blind
from scoring.svg.embedded import encode_data_uri
from scoring.svg.names import mask_for
from scoring.svg.reply import read_reply

MASK = mask_for(("zorblax-2",), "")
COLUMNS = [Column("case", required=True)]
OPEN = (
    '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    ' xmlns:h="http://www.w3.org/1999/xhtml">'
)
SCRIPTED = f"{OPEN}<script>run()</script></svg>".encode()

CODE = st.sampled_from(
    [
        *("javascript:run()", " JavaScript:run()", "java\tscript:run()", "run()", "#a", "href"),
        *("xlink:href", "onclick", "data:text/html,<script>run()</script>"),
        *("url(javascript:run())", encode_data_uri(SCRIPTED, "image/svg+xml")),
    ]
)
TAGS = st.sampled_from(
    [
        *("a", "use", "image", "set", "animate", "svg", "foreignObject", "handler", "feImage"),
        *("script", "SCRIPT", "h:script", "h:iframe", "h:object", "h:embed", "h:img", "h:form"),
    ]
)
KEYS = st.sampled_from(
    [
        *("href", "xlink:href", "src", "srcdoc", "data", "action", "attributeName", "to", "values"),
        *("onload", "ONLOAD", "onbegin", "onerror", "h:onclick", "xml:base"),
    ]
)


def element(tag, attributes, children):
    written = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
    return f"<{tag}{written}>{''.join(children)}</{tag}>"


def elements(children):
    return st.builds(element, TAGS, st.dictionaries(KEYS, CODE, max_size=3), children)


def ways_to_run_code(drawing):
    for node in etree.fromstring(drawing).iter(etree.Element):
        tag = etree.QName(node).localname.lower()
        if tag in ("script", "handler"):
            yield tag
        sets = node.get("attributeName", "").lower() if tag in ("set", "animate") else ""
        for key, value in node.items():
            name, address = etree.QName(key).localname.lower(), "".join(value.lower().split())
            is_link = name in ("href", "src", "data", "action", "base")
            is_link |= name in ("to", "values") and sets.endswith("href")
            if name.startswith("on") or name == "srcdoc" or sets.startswith("on"):
                yield key
            elif is_link and address.startswith(("javascript:", "data:text/html")):
                yield value
            elif is_link and address.startswith("data:image/svg+xml;base64,"):
                yield from ways_to_run_code(base64.b64decode(value.partition(",")[2]))


@given(elements(st.lists(elements(st.lists(CODE.map(escape), max_size=1)), max_size=3)))
def test_no_blinded_drawing_has_a_way_to_run_code(markup):
    drawing = blind(read_reply(f"{OPEN}{markup}</svg>").root, MASK)

    assert list(ways_to_run_code(drawing)) == [], drawing


@pytest.mark.parametrize("text", ["Zorblaxzorblax-2", "claudezorblax", "zorblaxclaude"])
def test_masking_one_name_does_not_set_free_another_that_was_glued_to_it(text):
    assert MASK(text) == "[model]"


SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PARTS = {
    "xl/workbook.xml": f'<workbook xmlns="{SHEETS}" xmlns:r="{RELATIONS}"><sheets>'
    '<sheet name="s" sheetId="1" r:id="r"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f'<Relationships><Relationship Type="{RELATIONS}/worksheet"'
    ' Id="r" Target="worksheets/s.xml"/></Relationships>',
    "_rels/.rels": f'<Relationships><Relationship Id="r" Type="{RELATIONS}/officeDocument"'
    ' Target="xl/workbook.xml"/></Relationships>',
    "xl/worksheets/s.xml": '<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>case'
    '</t></is></c></row><row r="2"><c r="A2"><v>7</v></c></row></sheetData></worksheet>',
}
NOISE = st.binary(max_size=6) | st.text('<>"/09AZ -.e', max_size=6).map(str.encode)


def workbook(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def rows_or_refusal(data):
    try:
        return list(read_table(io.BytesIO(data), COLUMNS))
    except BadInput as error:
        return error.cause


def test_the_workbook_that_is_damaged_below_is_sound():
    assert rows_or_refusal(workbook(PARTS)) == [(2, "7")]


@given(st.sampled_from([None, *PARTS]), st.integers(0, 1200), st.integers(0, 9), NOISE)
def test_a_damaged_workbook_gives_rows_or_a_refusal(part, at, cut, noise):
    def damaged(data):
        return data[: at % len(data)] + noise + data[at % len(data) + cut :]

    data = (
        workbook(PARTS | {part: damaged(PARTS[part].encode())})
        if part
        else damaged(workbook(PARTS))
    )

    assert rows_or_refusal(data)


# Each is repeated to 300 kB. A parser that goes back over its input would need minutes for that.
UNITS = [
    *(
        "<",
        "<svg",
        "<svg>",
        "<svg ",
        "</svg>",
        "<g>",
        "<!--",
        "<![CDATA[",
        "<?",
        "&",
        "&#",
        "<think>",
    ),
    *(
        "```",
        "```svg\n",
        "`",
        '"',
        "'",
        "\\",
        " ",
        "\n",
        "\r",
        ",",
        '",',
        "[",
        "{",
        '{"a":',
        "(",
        "a",
    ),
    *("url(", "/*", "@media{", "var(--", "a{", "data:,", "1.", "zorblax", "claude-", "by ", "é"),
]
PLACES = {
    "reply": ["{}", OPEN + "{}", OPEN + "{}</svg>"],
    "blinding": [
        *(OPEN + f"<{tag}>{{}}</{tag}></svg>" for tag in ("text", "style")),
        *(OPEN + f'<path {key}="{{}}"/></svg>' for key in ("id", "style", "d", "href")),
    ],
    "table": ["{}", "case\n{}", '[{"case": {}', '{"case": "a"}\n{}'],
}


def read_repetitions(parser):
    for place in PLACES[parser]:
        for unit in UNITS:
            print(repr(place), repr(unit), flush=True)
            text = unit * (300_000 // len(unit))
            if parser == "table":
                rows_or_refusal(place.replace("{}", text).encode())
            elif parser == "reply":
                read_reply(place.replace("{}", text))
            else:
                blind(read_reply(place.replace("{}", escape(text, {'"': "&quot;"}))).root, MASK)


@pytest.mark.parametrize("parser", PLACES)
def test_no_repetition_makes_a_parser_crash_or_hang(parser):
    source = (
        "import resource; resource.setrlimit(resource.RLIMIT_CPU, (90, 90))\n"
        f"from tests.faults.test_fuzz import read_repetitions; read_repetitions({parser!r})"
    )

    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)

    assert done.returncode == 0, (done.stdout.splitlines()[-1:], done.stderr[-2000:])
