"""Each page is followed from top to bottom, in a workspace of its own: `.ci/run docs`.

The deployment page needs PostgreSQL, Redis and S3, which that step starts.
"""

import os
from contextlib import closing

import pytest

from tests.docs import belongings
from tests.docs.pages import PAGES, Block, blocks, name_of
from tests.docs.reader import Reader
from tests.model_server import ModelServer
from tests.team.conftest import KEYS, bucket, only_our_endpoints  # noqa: F401 (fixtures)
from tests.workspaces import Workspace, new_database

# Where a command could exit with 0 and have done nothing.
ENDINGS = {
    "leading.md": lambda w: any(case["regression"] for case in w.export("cases", "--set", "copy")),
    "shipping.md": lambda w: w.json("rollout", "show", 1)["users"]["candidate"] > 0,
}


@pytest.fixture
def models(tmp_path):
    with ModelServer(belongings.flawless_model(tmp_path)) as server:
        yield server


@pytest.fixture
def reader(tmp_path, models, request):
    workspace = Workspace(
        tmp_path,
        DATABASE_URL="",
        AWS_ENDPOINT_URL=os.environ.get("TEST_S3_ENDPOINT", ""),
        AWS_DEFAULT_REGION="us-east-1",
        **{name.upper(): value for name, value in KEYS.items()},
    )
    belongings.lay_out(workspace)
    stand_ins = {
        r"http://127\.0\.0\.1:8000\b": lambda: workspace.url,
        r"http://127\.0\.0\.1:8080/v1": lambda: models.url,
        r"\b0\.0\.0\.0\b": lambda: "127.0.0.1",
        r"postgresql://\S+": lambda: new_database() or pytest.fail("Needs `.ci/run docs`."),
        r"redis://\S+": lambda: os.environ["TEST_REDIS_URL"],
        r"s3://[\w-]+": lambda: f"s3://{request.getfixturevalue('bucket').name}",
    }
    with closing(Reader(workspace, stand_ins)) as reader:
        yield reader


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name_of)
def test_a_page_can_be_followed(page, reader, models, tmp_path):
    if page.name == "api.md":
        (tmp_path / "evalhub.toml").write_text(belongings.SERVERS_CONFIG.format(url=models.url))

    for block in blocks(page):
        reader.follow(block)

    reader.finish()
    assert ENDINGS.get(page.name, bool)(reader.workspace)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        (Block("sh", "", "evalhub set publish nothing | cat"), "set publish nothing"),
        (Block("sh", "", "true   # Exits with 3: it doesn't."), "Exits with 3"),
        (Block("sh", "", "evalhub serve --no-such-option"), "No such option"),
        (Block("toml", "evalhub.toml", "[gate]\nmin_case = 20"), "Did you mean min_cases"),
        (Block("yaml", "rubric.yaml", "name: Unread"), "no command reads them"),
        (Block("json", "", "{}"), "Nothing would load"),
    ],
)
def test_a_page_with_a_mistake_cannot_be_followed(block, complaint, reader):
    with pytest.raises(AssertionError, match=complaint):
        reader.follow(block)
        reader.finish()
