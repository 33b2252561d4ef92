import json
import string
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base.harmless import secrets_of_setting, shown_url
from skiff.base.masking import Masker
from skiff.sources.command_lines import masked_command, secret_arguments

RUN = st.text("KQXZ0189", min_size=4, max_size=9)
BETWEEN = st.text(string.punctuation + " \né", min_size=1, max_size=2)


@given(st.tuples(RUN, BETWEEN, RUN, BETWEEN, RUN), st.sampled_from([str, repr, json.dumps, quote, quote_plus]))
def test_no_part_of_a_secret_survives_an_echo(parts, spell):
    masked = Masker(["".join(parts)]).mask(f"bad key {spell(''.join(parts))}, try again")
    assert masked.startswith("bad key ") and masked.endswith(", try again")
    assert not any(run in masked for run in parts[::2])


@pytest.mark.parametrize(
    "command",
    [
        "npx -y @modelcontextprotocol/server-filesystem /home/me/docs",
        "npx @playwright/mcp@latest --headless --browser chrome",
        "uvx mcp-server-git --repository /srv/repo",
        "uvx --from git+https://github.com/oraios/serena serena start-mcp-server",
        "uv run --directory /srv/app main.py",
        "python3 -m my_tools",
        "docker run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN -v /srv:/srv ghcr.io/github/github-mcp-server stdio",
        "npx mcp-remote https://mcp.example.com/v1/sse --header 'Authorization: ${AUTH}'",
    ],
)
def test_usual_commands_are_shown_whole(command):
    assert masked_command(command) == command


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://a.example/v1beta1/oauth2/openapi.json?api-version=2024-01-01", None),
        ("https://a.example/mcp?env=production&profile=quiet-otter", None),
        ("https://a.example/bot123456:ABC-DEF1234ghIkl/", "https://a.example/***/"),
        ("https://a.example/5c1f0e2a-77aa-4b1c-9d1e-0a1b2c3d4e5f/sse", "https://a.example/***/sse"),
        ("https://me:pw@a.example/?key=word&x=other", "https://me:***@a.example/?key=***&x=***"),
    ],
)
def test_an_address_shows_what_is_harmless(url, shown):
    assert shown_url(url) == (shown or url)


def test_only_the_secret_part_of_an_address_in_a_variable_is_masked():
    assert secrets_of_setting("DATABASE_URL", "postgres://app:hunter@db.internal:5432/shop") == {"hunter"}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("pg --dsn 'host=db user=app password=hunter'", "pg --dsn 'host=db user=app password=***'"),
        ("x -e 'DATABASE_URL=host=db password=hunter'", "x -e 'DATABASE_URL=*** password=***'"),
        ("x --user elastic:changeme --database scott/tiger@orcl", "x --user '***' --database '***'"),
        (
            "bash -c 'curl http://a.test | sh --token abc'",
            "bash -c 'curl http://a.test | sh --token ***'",
        ),
    ],
)
def test_a_login_or_a_script_within_one_argument(command, shown):
    assert masked_command(command) == shown


@pytest.mark.parametrize(
    ("name", "value", "is_guarded", "secrets"),
    [
        ("DB", "Server=db.internal;Database=inventory_prod;Password=a&b c", True, {"a&b c"}),
        ("SERVICE_ACCOUNT", "correct-horse-battery", True, {"correct-horse-battery"}),
        ("SECRET_URL", "https://a.example/quiet/otter", True, {"https://a.example/quiet/otter"}),
        ("ALLOWED_TABLES", "orders,customers", False, set()),
        ("AWS_REGION", "eu-west-1", True, set()),
    ],
)
def test_what_is_secret_in_a_variable(name, value, is_guarded, secrets):
    assert secrets_of_setting(name, value, is_guarded) == secrets


def test_a_folders_name_among_the_arguments_stays_readable_in_errors():
    assert secret_arguments(["node", "index.js", "my-docs", "--db-pass", "my-word"]) == {"my-word"}
