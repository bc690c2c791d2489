"""Schemathesis, against the real server and a token that the command made."""

import subprocess
import sys

from jsonschema import Draft202012Validator

from tests import making

SCOPES = "read,write,run,release,private,review,app,metrics"
# A request can fit the schema and still name nothing, or be a file that is no table.
NOT_CHECKED = "positive_data_acceptance"


def test_every_shape_in_the_schema_is_valid_json_schema(client):
    shapes = client.get("/api/openapi.json").json()["components"]["schemas"]
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA)

    assert shapes and [name for name, shape in shapes.items() if not meta.is_valid(shape)] == []


def test_a_web_worker_starts_without_the_api(workspace):
    program = "import sys, evalhub.wsgi, evalhub.urls; print('ninja' in sys.modules)"

    printed = subprocess.check_output([sys.executable, "-c", program], env=workspace.environment)

    assert printed.strip() == b"False"


def test_generated_requests_get_the_answers_that_the_schema_promises(workspace):
    rows = making.grid(2)
    rows[0]["output"] = making.BROKEN
    workspace.run("import", "outputs", workspace.write("outputs.jsonl", rows), "--study", "s")
    workspace.add_person("lee", "lead")
    secret = workspace.run("token", "create", "CI", "--user", "lee", "--scope", SCOPES).stdout
    header = f"Authorization: Bearer {secret.strip()}"
    workspace.start()

    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{workspace.url}/api/openapi.json"),
            *("--header", header, "--exclude-checks", NOT_CHECKED, "--phases", "fuzzing"),
            *("--max-examples", "2", "--seed", "1", "--generation-database", "none", "--no-color"),
        ],
        cwd=workspace.folder,
        env=workspace.environment | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    workspace.run("token", "revoke", "1")
    [token] = workspace.json("token", "list")
    assert (token["state"], bool(token["used"])) == ("revoked", True)
