import pytest

from scoring.errors import BadInput
from scoring.providers import Model, Provider, Template, load_config

SAMPLE = """
[providers.local]
kind = "openai"
base_url = "http://127.0.0.1:8080/v1/"
api_key_env = "LOCAL_API_KEY"
requests_per_minute = 600
quota_share = 0.25

[models.fast]
provider = "local"
snapshot = "m-1"
temperature = 0.2

[templates.terse]
user = "Draw: {prompt}"

[judges.eye]
model = "fast"

[gate]
anything = 1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EVALHUB_CONFIG", raising=False)


@pytest.fixture
def load(tmp_path):
    def load(text=SAMPLE, encoding="utf-8"):
        (tmp_path / "evalhub.toml").write_text(text, encoding=encoding)
        return load_config()

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_names_lead_to_their_tables(load, encoding):
    config = load(encoding=encoding)

    model = config.judge("eye").model
    assert (model.name, model.parameters) == ("fast", {"temperature": 0.2})
    assert model.provider.url == "http://127.0.0.1:8080/v1"
    assert (model.provider.request_allowance, model.provider.token_allowance) == (150, None)
    assert (config.gate, config.alerts) == ({"anything": 1}, {})
    assert config.templates.keys() == {"draw", "terse"}


def test_the_variable_beats_the_working_folder_which_beats_the_fallback(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for path in (home / "evalhub.toml", tmp_path / "evalhub.toml"):
        path.touch()
        assert load_config(home).path == path

    monkeypatch.setenv("EVALHUB_CONFIG", "gone.toml")
    with pytest.raises(BadInput, match=r"gone\.toml cannot be read"):
        load_config(home)


def test_an_unknown_alias_says_what_to_do(load):
    with pytest.raises(BadInput, match="there is no such file"):
        load_config().model("fast")
    with pytest.raises(BadInput, match=r"no \[models\.fats\]\. Did you mean fast"):
        load().model("fats")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("temperature", "temprature", "fast.temprature is not a known key. Did you mean temper"),
        ("0.2\n", '"0.2"\n', "models.fast.temperature should be a valid number"),
        ("0.25", "25", "providers.local.quota_share should be less than or equal to 1"),
        ('snapshot = "m-1"', "", "models.fast.snapshot is missing"),
        ('= "local"', '= "locale"', "models.fast.provider names none of [providers]"),
        ('= "fast"', '= "slow"', "judges.eye.model names none of [models]"),
        ("{prompt}", "{promt}", "templates.terse needs {prompt}"),
        ("[gate]", "[gates]", "gates is not a known table. Did you mean gate?"),
        ("[judges.eye]", "[judges]", "judges.model should be in a table with a name"),
        ("temperature = 0.2", "prices = {input = 1}", "models.fast.prices.output is missing"),
        ("temperature = 0.2", "extra = {n = 2}", "models.fast.extra cannot set n"),
        ("http://", "", "providers.local.base_url should be an address"),
        ("http://", "http://me:sk-secret@", "base_url should have no password"),
        ("LOCAL_API_KEY", "sk-secret", "api_key_env should name an environment variable"),
        ('api_key_env = "LOCAL_API_KEY"', 'api_key = "sk-secret"', "Did you mean api_key_env?"),
        ('"m-1"', "m-1", "line 11"),
    ],
)
def test_a_mistake_is_named_by_its_key_and_no_value_is_quoted(load, right, wrong, message):
    with pytest.raises(BadInput) as caught:
        load(SAMPLE.replace(right, wrong))

    assert message in str(caught.value)
    assert "sk-secret" not in str(caught.value)


def test_a_vendors_usual_key_is_for_its_own_address_alone():
    assert Provider(kind="anthropic").key_variable == "ANTHROPIC_API_KEY"
    assert Provider(kind="openai", base_url="http://127.0.0.1:8080/v1").key_variable is None


def test_a_model_can_be_stored_as_plain_data_and_restored():
    model = Model(provider=Provider(kind="openai"), snapshot="m-1", stop=["END"])

    assert Model.model_validate(model.model_dump()) == model


def test_a_template_leaves_other_braces_alone():
    template = Template(system="a {fill: red}", user="{0} {prompt}")

    assert template.fill("{prompt} {x}") == ("a {fill: red}", "{0} {prompt} {x}")


def test_a_templates_version_follows_its_text_and_not_its_name():
    assert Template(name="a").version == Template(name="b").version != Template(system="x").version
