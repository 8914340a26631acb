"""Tool definitions, from files and from Python."""

import json
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal

import pytest
from formats.checks import lines_of, refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from nestling.calls.tools import Parameter
from nestling.calls.validation import json_schema
from nestling.formats import json_schema as reader
from nestling.formats import scan

CALLS = Path(__file__).parent / "samples" / "calls.jsonl"
VALUES = CALLS.with_name("values.yml")  # data that suits any tools
SCHEMA = {"type": "object", "properties": {"on": {"enum": ["no", "007", 7]}}, "required": ["on"]}
BARE = {"name": "home.set", "description": "Set it.", "parameters": SCHEMA}
MCP = {"name": "home.set", "description": "Set it.", "inputSchema": SCHEMA, "annotations": {"title": "Set"}}
ON = Parameter("on", "enum", required=True, enum=("no", "007", 7))
TOOL = Parameter("home.set", "object", "Set it.", parameters=(ON,))
YAML = """\
# the house
tools:
  - name: home.set
    description: Set it.
    input_schema:
      <<: {type: object}
      properties:
        on: {enum: [no, 007, 7]}
      required: [on]
"""
STRING, INTEGER, NULL = ({"type": name} for name in ("string", "integer", "null"))


def given_tools(*tools):
    return scan(VALUES, tools=tools)


def with_parameter(schema, **definitions):
    return given_tools({"name": "f", "parameters": {"properties": {"p": schema}, "$defs": definitions}})


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


@pytest.mark.parametrize(
    "content",
    [
        BARE,
        [BARE, BARE],
        [{"type": "function", "function": BARE | {"strict": True}}],
        [{"type": "function", **BARE}],
        {"functions": [BARE]},
        [{"name": "home.set", "description": "Set it.", "input_schema": SCHEMA}],
        {"tools": [MCP]},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
        {"id": "0", "function": [BARE | {"parameters": SCHEMA | {"type": "dict"}}]},
        YAML,
    ],
)
def test_every_form_gives_the_same_tool(content, saved):
    for indent in (None, 2):
        dataset = scan(saved(content if content is YAML else json.dumps(content, indent=indent)))
        assert (dataset.tools, dataset.findings) == ((TOOL,), ())


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": "float", "minimum": 0, "maxLength": 3}, {"type": "number", "bounds": {"minimum": 0}}),
        (
            {**INTEGER, "minimum": 0, "exclusiveMinimum": True},
            {"type": "integer", "bounds": {"exclusiveMinimum": 0}},
        ),
        ({**STRING, "format": "date-time"}, {"type": "date-time"}),
        ({**STRING, "format": "email"}, {"type": "string"}),
        ({"type": ["integer", "null"]}, {"type": "integer", "nullable": True}),
        ({**STRING, "nullable": True}, {"type": "string", "nullable": True}),
        ({"enum": ["a", None]}, {"type": "enum", "enum": ("a",), "nullable": True}),
        ({"enum": [False, True]}, {"type": "boolean"}),
        ({"const": 3}, {"type": "enum", "enum": (3,)}),
        ({**STRING, "oneOf": [{"const": "a"}, {"const": "b"}]}, {"type": "enum", "enum": ("a", "b")}),
        ({"anyOf": [INTEGER, {"type": "number"}]}, {"type": "number"}),
        ({"anyOf": [{"enum": ["a"]}, STRING]}, {"type": "string"}),
        (
            {"allOf": [ref("small"), {"maximum": 20, "minimum": 2}]},
            {"type": "integer", "bounds": {"minimum": 2, "maximum": 9}},
        ),
        (
            {**ref("small"), "default": 4},
            {"type": "integer", "bounds": {"maximum": 9}, "has_default": True, "default": 4},
        ),
        (
            {"type": "tuple", "items": STRING, "minItems": 2.0},
            {"type": "string", "is_array": True, "min_items": 2},
        ),
        (
            {"type": "array", "prefixItems": [STRING, STRING]},
            {"type": "string", "is_array": True, "max_items": 2},
        ),
        (
            {"type": "array", "items": STRING, "enum": ["a"]},
            {"type": "enum", "is_array": True, "enum": ("a",)},
        ),
    ],
)
def test_a_schema_becomes_a_parameter(schema, expected):
    dataset = with_parameter(schema, small={**INTEGER, "maximum": 9})
    assert (dataset.tools[0].parameters, dataset.findings) == ((Parameter("p", **expected),), ())


def test_a_schema_may_extend_another_and_hold_it_too():
    person = {"properties": {"name": STRING}, "required": ["name"]}
    pupil = {"allOf": [ref("person"), {"properties": {"tutor": ref("person")}, "required": ["tutor"]}]}
    dataset = with_parameter(pupil, person=person)
    found = {(owner.name, own.name, own.required) for owner, own in dataset.tools[0].named["p"].walk()}
    assert found == {("p", "name", True), ("p", "tutor", True), ("tutor", "name", True)}
    assert not dataset.findings


@pytest.mark.parametrize(
    ("schema", "why", "path"),
    [
        ({"type": "dict"}, "no properties", "f.p"),
        ({"type": "any"}, "any type", "f.p"),
        ({}, "any type", "f.p"),
        (True, "any type", "f.p"),
        ({"type": "array"}, "array of anything", "f.p"),
        ({"type": "array", "items": {"type": "array", "items": STRING}}, "array of arrays", "f.p"),
        ({"type": "array", "prefixItems": [STRING, INTEGER]}, "tuple", "f.p"),
        ({"type": ["string", "integer"]}, "union", "f.p"),
        ({"enum": [[1], [2]]}, "enum holds", "f.p"),
        ({"$ref": "other.json#/a"}, "not followed", "f.p"),
        (ref("node"), "holds itself", "f.p.next"),
    ],
)
def test_what_cannot_be_learnt_stays_and_is_named(schema, why, path):
    dataset = with_parameter(schema, node={"properties": {"name": STRING, "next": ref("node")}})
    [reason] = [own.unlearnable for _, own in dataset.tools[0].walk() if own.unlearnable]
    [finding] = dataset.findings
    assert why in reason and reason in finding.message
    assert (finding.severity, finding.detail) == ("warning", path)


@pytest.mark.parametrize(
    ("schema", "phrase"),
    [
        ({**INTEGER, "default": "3"}, "default breaks"),
        ({**STRING, "pattern": "(a"}, "pattern is not used"),
        ({**STRING, "pattern": "((a{999}){999}){999}"}, "pattern is not used"),
        ({**STRING, "not": {"const": "a"}}, "not enforced"),
    ],
)
def test_a_part_that_is_not_used_is_named(schema, phrase):
    dataset = with_parameter(schema)
    assert dataset.tools[0].parameters == (Parameter("p", schema["type"]),)
    assert lines_of(dataset, phrase) == [1]


@pytest.mark.parametrize(
    ("parameters", "phrase"),
    [
        ({"properties": {"p": {"type": "text"}}}, "type is unknown"),
        ({"properties": {"p": "string"}}, "must be an object"),
        ({"properties": {"p": ref("lost")}}, "leads to nothing"),
        ({"properties": {"p": {**INTEGER, "minimum": "1"}}}, '"minimum" must be a number'),
        ({"properties": {"p": {**INTEGER, "multipleOf": 0}}}, "above 0"),
        ({"properties": {"p": {**STRING, "required": True}}}, "list of names"),
        ({"room": STRING}, '"properties"'),
        ({"type": "object", "room": STRING}, '"properties"'),
        ({"oneOf": [SCHEMA, SCHEMA]}, "make a tool of each"),
    ],
)
def test_a_broken_tool_is_one_error_at_its_line(parameters, phrase, saved):
    tools = saved([{"name": "set_light", "parameters": parameters}, BARE], "tools")
    said = refusal(saved(CALLS.read_text("utf-8").splitlines()[0]), tools)
    assert said.startswith(f"{tools}:1: ") and phrase in said


def test_schemas_that_grow_without_end_are_refused(monkeypatch, saved):
    chain = {str(n): {"properties": {"a": ref(n + 1)}} for n in range(40)} | {"40": STRING}
    assert lines_of(with_parameter(ref(0), **chain), "nested more than 32 deep")
    monkeypatch.setattr(reader, "MAX_SCHEMA_SIZE", 100_000)
    fan = {str(n): {"properties": dict.fromkeys("abcdefghij", ref(n + 1))} for n in range(9)} | {"9": STRING}
    assert lines_of(with_parameter(ref(0), **fan), "each $ref written out")
    assert "alias holds itself" in refusal(saved("tools: &a [*a]\n", "tools.yml"))


def test_one_name_has_one_definition(saved):
    first, other = saved([BARE], "a"), BARE | {"parameters": SCHEMA | {"required": []}}
    said = refusal(first, saved([MCP, other], "b"))
    assert "b:2: two different tools have one name" in said and "a:1" in said
    benchmark = scan(saved([{"function": [BARE]}, {"function": [other]}]))
    assert benchmark.tools == (TOOL,) and lines_of(benchmark, "first definition is kept") == [2]


def test_a_tool_that_is_no_function_is_named(saved):
    dataset = scan(saved([{"type": "web_search"}, BARE]))
    assert dataset.tools == (TOOL,) and lines_of(dataset, "no function") == [1]


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


class Drink(BaseModel):
    """Order a drink."""

    size: Size = Size.SMALL
    count: int = Field(ge=1, description="How many.")


def deliver(
    _id: str,
    drinks: list[Drink],
    /,
    day: "date | None",
    tip: Annotated[Decimal, Field(le=20)],
    *,
    wait: timedelta = timedelta(minutes=5),
    by: Literal["bike", "van"] = "bike",
    at: datetime = Field(description="When."),  # noqa: B008
    out: Exception | None = None,
    **rest,
):
    """Bring drinks."""


def test_functions_and_models_are_tools():
    size = Parameter("size", "enum", has_default=True, default="small", enum=("small", "large"))
    count = Parameter("count", "integer", "How many.", required=True, bounds={"minimum": 1})
    drink = Parameter("Drink", "object", "Order a drink.", parameters=(size, count))
    dataset = given_tools(Drink, deliver)
    model, function = dataset.tools
    assert model == drink and (function.name, function.description) == ("deliver", "Bring drinks.")
    assert function.parameters[:-1] == (
        Parameter("_id", "string", required=True),
        replace(drink, name="drinks", required=True, is_array=True),
        Parameter("day", "date", required=True, nullable=True),
        Parameter("tip", "number", required=True, bounds={"maximum": 20}),
        Parameter("wait", "duration", has_default=True, default="PT5M"),
        Parameter("by", "enum", has_default=True, default="bike", enum=("bike", "van")),
        Parameter("at", "date-time", "When.", required=True),
    )
    assert {finding.detail for finding in dataset.findings} == {"deliver.out", "deliver.rest"}


def test_what_is_no_tool_is_refused():
    def lost(room: "Nowhere"): ...  # noqa: F821

    assert "Nowhere" in refusal(CALLS, tools=lost)
    assert "no name" in refusal(CALLS, tools=lambda room: room)
    assert "no tools here" in refusal(CALLS, tools=VALUES)
    assert "not yet a tool" in refusal(CALLS, tools=Drink.model_json_schema())
    with pytest.raises(TypeError, match="not int"):
        given_tools(7)


def parameters(inner):
    shapes = st.sampled_from(
        [
            *({"type": name} for name in ("string", "boolean", "date", "time", "date-time", "duration")),
            {"type": "number", "bounds": {"exclusiveMaximum": 2.5}},
            {"type": "enum", "enum": ("a", 1, True)},
        ]
    ) | inner.map(lambda own: {"type": "object", "parameters": own})
    flags = st.fixed_dictionaries(dict.fromkeys(("required", "nullable", "is_array"), st.booleans()))
    return st.lists(st.tuples(shapes, flags), min_size=1, max_size=3).map(
        lambda own: tuple(Parameter(f"p{n}", **shape, **more) for n, (shape, more) in enumerate(own))
    )


@settings(max_examples=40)
@given(parameters(parameters(st.nothing())))
def test_a_tool_comes_back_from_its_own_schema(own):
    tool = Parameter("f", "object", parameters=own)
    assert given_tools({"name": "f", "parameters": json_schema(tool)}).tools == (tool,)


def test_check_names_what_public_tools_cannot_learn(shared, run):
    status, out, said = run("check", shared / "data/formats/mcp/github.tools.json")
    assert (status, out) == (0, "39 tools, and no examples.\n") and "issue_write.issue_fields.value" in said
    dataset = scan(*(shared / "data/bfcl").glob("*.json"))
    assert {finding.severity for finding in dataset.findings} == {"warning"}
    assert (len(dataset.tools), len(lines_of(dataset, "cannot be learnt"))) == (724, 13)
