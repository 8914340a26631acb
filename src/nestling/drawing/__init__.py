"""Trees and reports as HTML, and for a terminal: print those with a rich console."""

from nestling.drawing.calls import draw_answer, signature
from nestling.drawing.contents import draw_contents
from nestling.drawing.listing import list_misses
from nestling.drawing.report import report_html
from nestling.drawing.scores import draw_scores
from nestling.drawing.text import plain
from nestling.drawing.trees import draw_tree
from nestling.markup import tree_html

__all__ = [
    "draw_answer",
    "draw_contents",
    "draw_scores",
    "draw_tree",
    "list_misses",
    "plain",
    "report_html",
    "signature",
    "tree_html",
]
