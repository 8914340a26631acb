"""A page, such as /play, and its static files. They hold nothing of the model, so they need no token."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

_PLAY = Path(__file__).parent / "static" / "play.html"
_DRAWING = Path(__file__).parents[1] / "drawing" / "static"
# Not the system's table, which on some machines calls a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def routes(html: Path = _PLAY) -> APIRouter:
    """For NAME.html: the page at /NAME, its folder under /NAME/, and the drawing under /NAME/drawing/."""
    router = APIRouter(include_in_schema=False)
    # A request only picks from this table, and never names a path on disk.
    files = {
        prefix + path.name: (path.read_bytes(), _TYPES[path.suffix])
        for prefix, folder in (("", html.parent), ("drawing/", _DRAWING))
        for path in folder.glob("*")
        if path.suffix in _TYPES
    }

    @router.get(f"/{html.stem}")
    async def page() -> Response:
        return await file(html.name)

    @router.get(f"/{html.stem}/{{name:path}}")
    async def file(name: str) -> Response:
        if not name:  # the page's links are relative, so it has one address
            return Response(status_code=307, headers={"Location": f"../{html.stem}"})
        if name not in files:
            raise HTTPException(404)
        content, media_type = files[name]
        return Response(content, media_type=media_type, headers=_HEADERS)

    return router
