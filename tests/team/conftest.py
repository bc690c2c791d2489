"""These tests need PostgreSQL, Redis and S3 of their own. `.ci/run team` starts them."""

import os
import uuid

import boto3
import pytest

from tests.workspaces import Workspace, new_database

KEYS = {"aws_access_key_id": "tests", "aws_secret_access_key": "not-a-secret"}


@pytest.fixture
def bucket():
    endpoint = os.environ["TEST_S3_ENDPOINT"]
    s3 = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1", **KEYS)
    return s3.create_bucket(Bucket=f"test-{uuid.uuid4().hex}")


@pytest.fixture(autouse=True)
def only_our_endpoints(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def machine(tmp_path, bucket):
    """Gives a machine of one team. They share these variables, and no folder."""
    shared = {
        "DATABASE_URL": new_database(),
        "REDIS_URL": os.environ["TEST_REDIS_URL"],
        "EVALHUB_SECRET_KEY": uuid.uuid4().hex * 2,
        "EVALHUB_S3_URL": f"s3://{bucket.name}/hub",
        "EVALHUB_S3_TAGS": "team=model quality",
        "AWS_ENDPOINT_URL": os.environ["TEST_S3_ENDPOINT"],
        "AWS_DEFAULT_REGION": "us-east-1",
        **{name.upper(): value for name, value in KEYS.items()},
    }
    made = []

    def machine(name):
        (tmp_path / name).mkdir()
        made.append(Workspace(tmp_path / name, **shared))
        return made[-1]

    yield machine
    for each in made:
        each.kill()
