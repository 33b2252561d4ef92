"""Requests for real specs, read back by openapi-core. SKIFF_FULL=1 sends every one through the real command."""

import base64
import json
import os
import random
import subprocess
import tomllib
from pathlib import Path

from skiff.base.errors import UsageError
from support import packages
from support.openapi import Api

EXAMPLES = "@readme/oas-examples@8.2.2"
VALIDATOR = "openapi-core==0.23.1", "openapi-schema-validator==0.8.1", "werkzeug==3.1.9", "rstr==3.2.2"
CONVERTER = "swagger2openapi@7.0.8"  # the validator reads no Swagger 2.0
SHARE_SENT = 1 if os.environ.get("SKIFF_FULL") else 0.05


def known_exceptions(corpus):
    groups = tomllib.loads(Path(__file__).with_name("openapi_exceptions.toml").read_text(encoding="utf-8"))[corpus]
    names = [name for group in groups for name in group["operations"]]
    return {name.replace("3.x/", version) for name in names for version in ("3.0/", "3.1/")}


def ask_judge(question):
    command = [packages.pip(*VALIDATOR) / "python", "-I", Path(__file__).with_name("openapi_judge.py")]
    done = subprocess.run(command, input=json.dumps(question), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def arguments_for(operation, case, folder):
    """A case's values under the names that the tool gives them."""
    names = {(rule["in"], rule["name"]): rule["argument"] for rule in operation.invoke["parameters"]}
    arguments = {names[place, name]: value for place, name, value in case["parameters"]}
    if "body" in case:
        plan = operation.invoke["body"]
        variants = [each for each in plan["variants"] if each["media"] == case["media"]] or plan["variants"]
        named = next((each for each in variants if "fields" in each), None)
        if named and isinstance(case["body"], dict):
            fields = {field: argument for argument, field in named["fields"].items()}
            arguments |= {fields.get(field, field): value for field, value in case["body"].items()}
        else:
            arguments[next(each["whole"] for each in variants if "whole" in each)] = case["body"]
        if "choice" in plan and "*" not in case["media"]:
            arguments[plan["choice"]] = variants[0]["media"]

    def with_files(value, schema):
        if isinstance(value, list) and schema.get("items", {}).get("format") == "binary":
            return [with_files(item, schema["items"]) for item in value]
        if schema.get("format") != "binary":
            return value
        path = folder / f"upload-{len(list(folder.iterdir()))}"
        path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
        return str(path)

    return {name: with_files(value, operation.schema["properties"].get(name, {})) for name, value in arguments.items()}


def with_requests(skiff, server, spec, cases):
    """Each case with its tool's name, and its request or the reason that there is none."""
    api, dice = Api(json.loads(spec.read_bytes()), has_base_url=True), random.Random(spec.name)
    operations = {(op.facts["method"], op.facts["path"]): op for op in api.catalog.operations}
    assert {(case["method"], case["path"]) for case in cases} == set(operations)
    for case in cases:
        operation = operations[case["method"], case["path"]]
        arguments = arguments_for(operation, case, skiff.cwd)
        try:
            request = api.request(args=arguments, name=operation.name, base_url=server.url)
        except UsageError as error:
            yield case | {"name": operation.name, "refusal": f"skiff refused: {error.message}"}
            continue
        if dice.random() < SHARE_SENT:
            skiff("--spec", spec, "--base-url", server.url, "--args", json.dumps(arguments), operation.name)
            request = server.requests.pop()
        body = base64.b64encode(request.body or b"").decode()
        wire = {"method": request.method, "target": request.target, "headers": dict(request.headers), "body": body}
        yield case | {"name": operation.name, "request": wire}


def check(skiff, server, specs, exceptions):
    """`specs` gives each one's label, its path, and the path of the same as OpenAPI 3."""
    cases = ask_judge({str(judged): None for _, _, judged in specs})
    built = {str(judged): list(with_requests(skiff, server, spec, cases[str(judged)])) for _, spec, judged in specs}
    verdicts, faults = ask_judge(built), {}
    for label, _, judged in specs:
        for case, found in zip(built[str(judged)], verdicts[str(judged)], strict=True):
            faults.setdefault(f"{label} {case['name']}".strip(), []).extend(found)
    wrong = {name: found[0] for name, found in faults.items() if found}
    print(f"{len(faults) - len(wrong)} of {len(faults)} operations accepted")
    for name, fault in wrong.items():
        print(f"{name}: {fault[:300]}")
    assert set(wrong) == exceptions


def test_github(skiff, serve):
    check(skiff, serve(), [("", packages.github_spec(), packages.github_spec())], known_exceptions("github"))


def test_readme_examples(skiff, serve, tmp_path):
    root, specs = packages.npm(EXAMPLES), []
    for spec in sorted(root.glob("[23].*/json/**/*.json")):
        label, judged = str(spec.relative_to(root).with_suffix("")).replace("/json", ""), spec
        if label.startswith("2"):
            judged = tmp_path / spec.name
            convert = packages.npm(CONVERTER).parent / ".bin" / "swagger2openapi"
            subprocess.run([convert, "--patch", "--outfile", judged, spec], check=True)
        specs.append((label, spec, judged))
    check(skiff, serve(), specs, known_exceptions("examples"))
