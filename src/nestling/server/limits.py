"""How much a client may ask for, and how long it may take."""

from starlette.exceptions import HTTPException

from nestling.errors import TextTooLongError

MAX_TEXTS = 1000
MAX_CHARACTERS = 100_000
MAX_ALTERNATIVES = 100
MAX_BUTTON_ENTITIES = 1000
FEW_VALUES = 1000  # with their synonyms; a request with more counts as a long text
MAX_TOOLS = 2000
MAX_TOOL_SIZE = 200_000  # characters in the schemas of the tools that one text calls

MAX_BODY_BYTES = 4 * 2**20
MAX_HELD_BYTES = 16 * MAX_BODY_BYTES  # of all bodies together
# Of a body that must be read to find the token. The longest text fits, at 12 bytes a character.
MAX_STRANGER_BYTES = 1280 * 2**10
MAX_STRANGERS_HELD_BYTES = 16 * 2**20
SMALL_BODY_BYTES = 16 * 2**10  # always has room, so that large ones cannot keep a sentence out
MAX_EVENT_BYTES = 64 * 2**10  # of each part of a Wyoming event; a spoken sentence takes a thousandth
MAX_ANSWER_BYTES = 64 * 2**20
MAX_UNREAD_BYTES = 4 * MAX_ANSWER_BYTES  # of all answers together

CONNECTIONS = 1024
REQUEST_SECONDS = 30
IDLE_SECONDS = 75  # past the minute for which proxies keep a connection, so that they close it first
STOPPING_SECONDS = 60
PARTING_SECONDS = 2  # for a client to finish sending or reading, once the server is stopping


def check_length(text: str) -> None:
    """A model of entities alone has no limit of its own, and one text must not hold a thread for minutes."""
    if len(text) > MAX_CHARACTERS:
        raise TextTooLongError(
            f"the text is too long: this server reads up to {MAX_CHARACTERS:,} characters; split it"
        )


def busy(cause: str) -> HTTPException:
    return HTTPException(503, f"{cause}; try again shortly", {"Retry-After": "1"})
