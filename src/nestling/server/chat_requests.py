"""The body of a request for a chat completion, as far as it matters here. Other keys are ignored."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from nestling.server.limits import MAX_TOOLS
from nestling.server.offers import Offer
from nestling.server.queries import Context

Mode = Literal["none", "auto", "required"]


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: Annotated[list[Part], Field(fail_fast=True)] | None = None

    @field_validator("content", mode="before", json_schema_input_type=str | list[Part] | None)
    @classmethod
    def _as_parts(cls, given: object) -> object:
        return [{"type": "text", "text": given}] if isinstance(given, str) else given


class Function(BaseModel):
    name: str
    parameters: dict[str, Any] | None = None


class Custom(BaseModel):
    name: str


class Tool(BaseModel):
    """Only a function can be called."""

    type: str = "function"
    function: Function | None = None
    custom: Custom | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.type == "function" and self.function is None:
            raise ValueError('a function is {"type": "function", "function": {"name": …}}')
        return self

    @property
    def name(self) -> str:
        named = self.function or self.custom
        return named.name if named else self.type


Tools = Annotated[list[Tool], Field(fail_fast=True, max_length=MAX_TOOLS)]


class AllowedTools(BaseModel):
    mode: Mode
    tools: Tools | None = None


class ToolChoice(Tool):
    allowed_tools: AllowedTools | None = None

    @property
    def allowed(self) -> AllowedTools:
        """The one form that includes all the others."""
        return self.allowed_tools or AllowedTools(mode="required", tools=[self])


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Extras(Context):
    threshold: float | None = Field(None, ge=0, le=1, description="The least confidence that gives calls.")


class ChatRequest(BaseModel):
    """Other keys, `model` among them, are ignored."""

    messages: list[Message] = Field(min_length=1, fail_fast=True)
    tools: Tools | None = None
    tool_choice: ToolChoice | None = None
    parallel_tool_calls: bool | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    nestling: Extras | None = None
    functions: SkipJsonSchema[Any] = None

    @field_validator("tool_choice", mode="before", json_schema_input_type=Mode | ToolChoice | None)
    @classmethod
    def _as_object(cls, given: object) -> object:
        if given in get_args(Mode):
            return {"type": "allowed_tools", "allowed_tools": {"mode": given}}
        if not isinstance(given, dict | None):
            raise ValueError('it is "none", "auto", "required", or an object that names tools')
        return given

    @field_validator("functions")
    @classmethod
    def _is_unused(cls, given: object) -> None:
        """Ignored, it would get an answer in which its program finds no call."""
        if given:
            raise ValueError('this form is deprecated; send "tools" and "tool_choice"')

    @model_validator(mode="after")
    def _chooses_among_tools(self) -> Self:
        if self.tools is not None:
            names = {tool.name for tool in self.tools}
            for tool in self._allowed.tools or ():
                if tool.name not in names:
                    raise ValueError(f'"tool_choice" names {tool.name[:200]!r}, which is not in "tools"')
        return self

    @property
    def _allowed(self) -> AllowedTools:
        return self.tool_choice.allowed if self.tool_choice else AllowedTools(mode="auto")

    @property
    def text(self) -> str | None:
        """The user's last words, or None if a tool has answered them."""
        for message in reversed(self.messages):
            if message.role in ("tool", "function"):
                return None
            if message.role == "user":
                return "\n".join(part.text for part in message.content or () if part.type == "text")
        return ""

    def offer(self) -> Offer:
        allowed, tools = self._allowed, self.tools
        if allowed.mode == "none":
            tools = []
        elif allowed.tools is not None:
            names = {tool.name for tool in allowed.tools}
            tools = [tool for tool in tools or allowed.tools if tool.name in names]
        functions = {tool.name: tool.function.parameters or {} for tool in tools or () if tool.function}
        return Offer(
            None if tools is None else functions,
            tuple(tool.name for tool in tools or () if not tool.function),
            demands_call=allowed.mode == "required",
            takes_several=self.parallel_tool_calls is not False,
        )
