"""Every name and text in the filled workspace is markup, and a formula too."""

import csv
import io
import json
import re
import zipfile

import lxml.html
import pytest
from django.test import Client
from lxml import etree

from annotation.studies.cover import uncover
from annotation.studies.models import Study
from evalhub.api import tokens
from scoring.evalsets.models import EvalSet
from scoring.runs.models import Output
from tests.faults.addresses import OPERATIONS, PAGES, fill_in
from tests.faults.filled import filled, odd

pytestmark = pytest.mark.django_db
PLANTED = (
    "//*[local-name()='planted'] | //@planted | //*[local-name()='script'][not(@src)] | //@onload"
)
SHOWN = (
    *("prompt 1", "basis", "case 1", "tag", "value", "alpha", "snapshot", "study", "set", "rubric"),
    *("dimension", "level 1", "human", "judge", "comment", "ruling", "part", "label", "prose"),
    *("reason", "error", "baseline", "why", "alert", "token", "column"),
)


@pytest.fixture(scope="module")
def ids(django_db_setup, django_db_blocker, tmp_path_factory):
    with filled(tmp_path_factory.mktemp("filled"), django_db_blocker) as ids:
        yield ids


@pytest.fixture
def lead(ids):
    client = Client()
    client.force_login(ids["lead"])
    uncover(ids["lead"].rater_id, list(Output.objects.values_list("pk", flat=True)))
    secret = tokens.create(ids["lead"], "test", ["read", "write", "metrics"], by="test")[1]
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {secret}"
    return client


def live(response, body):
    """Whatever in a response a browser, a CI server or a spreadsheet would not take for text."""
    kind, filename = response["Content-Type"], response.get("Content-Disposition", "")
    for name, value in response.items():
        if name != "Location" and re.search(r"[<>\r\n]|=1\+1", value):
            yield f"the header {name}: {value}"
    if kind.startswith("text/html") and body:
        yield from map(str, lxml.html.fromstring(body).xpath(PLANTED))
    elif "svg" in kind or filename.endswith('.xml"'):
        yield from map(str, etree.fromstring(body).xpath(PLANTED))
    elif filename.endswith('.md"'):
        yield from re.findall(r"(?<!\\)<\S*", body.decode())
    elif kind.startswith("text/csv"):
        cells = (cell for row in csv.reader(io.StringIO(body.decode("utf-8-sig"))) for cell in row)
        yield from (cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@")))


def words_in(response, body):
    if response["Content-Type"].startswith(("text/html", "image/svg")) and body:
        page = lxml.html.fromstring(body.decode())
        return " ".join([page.text_content(), *page.xpath("//@*")])
    return ""


def walk(client, addresses):
    """Asks for each address, and for what it links to. Gives the faults, and all that was said."""
    faults, said, waiting = [], [], dict.fromkeys(addresses, True)
    while unseen := [address for address in waiting if waiting[address] is not None]:
        for address in unseen:
            response = client.get(address, follow=True)
            body = response.getvalue()
            faults += [f"{address}: {fault}" for fault in live(response, body)]
            said.append(words_in(response, body))
            if waiting[address] and said[-1] and response["Content-Type"].startswith("text/html"):
                for link in lxml.html.fromstring(body).xpath("//a/@href | //img/@src"):
                    link = address.partition("?")[0] + link if link.startswith("?") else link
                    if link.startswith("/"):
                        waiting.setdefault(link.partition("#")[0], False)
            elif not waiting[address] and response.status_code != 200:
                faults.append(f"{address}: a link that gives {response.status_code}")
            waiting[address] = None
    return faults, " ".join(said)


def readable(ids, *rules):
    return [fill_in(page, ids) for rule in rules for page in PAGES[rule]]


def test_a_lead_sees_it_as_text_in_every_page_report_header_and_spreadsheet(ids, lead):
    api = [f"/api{path}" for method, path in OPERATIONS["read"] if method == "GET"]
    addresses = readable(ids, "lead", "reviewer") + [fill_in(path, ids) for path in api]

    faults, said = walk(lead, addresses)

    assert not faults, "\n".join(faults)
    assert [what for what in SHOWN if odd(what) not in said] == []


def test_a_reviewer_sees_it_as_text_in_pages_and_in_the_cards_that_the_script_gets(ids, signed_in):
    ann = signed_in(ids["reviewer"])

    faults, said = walk(ann, readable(ids, "reviewer", "reviewer, their own"))
    reply = ann.post("/review/", {"person": "ann"}, HTTP_ACCEPT="application/json").json()

    assert not faults, "\n".join(faults)
    assert all(odd(what) in said for what in ("prompt 1", "basis", "comment", "label", "dimension"))
    assert odd("prompt 1") in lxml.html.fromstring(reply["cards"][0]).text_content()
    assert not lxml.html.fromstring("".join([*reply["cards"], reply["progress"]])).xpath(PLANTED)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_exports_import_to_the_same_values(ids, lead, format):
    def rows(address, **query):
        lines = lead.get(address, query | {"format": "jsonl"}).getvalue().splitlines()
        found = ({**json.loads(line), "study": None, "rubric": None} for line in lines)
        return sorted(json.dumps(row, sort_keys=True) for row in found)

    def move(address, what, target, **query):
        file = lead.get(address, query | {"format": format}).getvalue()
        response = lead.post(f"/api/import/{what}?{target}", file, "application/octet-stream")
        assert response.status_code == 200, response.content

    for what, study in (("outputs", "study"), ("ratings", "study"), ("votes", "votes")):
        move(f"/api/export/{what}", what, f"study={what}", study=ids[study])
        before = rows(f"/api/export/{what}", study=ids[study])
        assert rows(f"/api/export/{what}", study=Study.objects.get(name=what).pk) == before
        assert any(json.dumps(odd("alpha")) in row for row in before)
    cases = f"/api/sets/{ids['set']}/export"
    move(cases, "cases", "set=again")
    again = f"/api/sets/{EvalSet.objects.get(name='again').pk}/export"
    assert rows(again, version="draft") == rows(cases) != []


def test_a_set_exported_for_git_names_no_file_after_its_text(ids, lead):
    response = lead.get(f"/sets/versions/{ids['version']}/export?format=git")

    names = zipfile.ZipFile(io.BytesIO(response.getvalue())).namelist()

    assert names and all(re.fullmatch(r"\w[\w-]*(/\w[\w-]*)*\.\w+", name) for name in names)
