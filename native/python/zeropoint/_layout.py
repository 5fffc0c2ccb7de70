"""Lays a result out twice from the same blocks: as text, and as HTML for a notebook."""

import dataclasses
import html
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

_WIDTH = 100
_MOST_ROWS = 60
_MOST_ITEMS = 8

Shown = TypeVar("Shown")


def _printable(text: object) -> str:
    """A file's names may hold a terminal's control codes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def _escaped(text: object) -> str:
    return html.escape(_printable(text))


@dataclasses.dataclass
class Paragraph:
    words: str
    is_heading: bool = False

    def text(self) -> str:
        return textwrap.fill(_printable(self.words), _WIDTH, break_on_hyphens=False)

    def html(self) -> str:
        words = _escaped(self.words)
        return f"<p><strong>{words}</strong></p>" if self.is_heading else f"<p>{words}</p>"


@dataclasses.dataclass
class Numbers:
    """An array as NumPy prints it, after a label."""

    label: str
    printed: str

    def text(self) -> str:
        return f"{self.label}\n{textwrap.indent(self.printed, '  ')}"

    def html(self) -> str:
        return f"<pre>{html.escape(self.text())}</pre>"


class Table:
    """A column with nothing in it is left out, and so is the middle of a long table."""

    def __init__(
        self, header: Sequence[str], rows: Iterable[Sequence[object]], most: int = _MOST_ROWS
    ) -> None:
        cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
        kept = [column for column in range(len(header)) if any(row[column] for row in cells)]
        self.rows = [[row[column] for column in kept] for row in [header, *cells]]
        if len(cells) > most:
            gap = [f"({len(cells) - most} more)", *[""] * (len(kept) - 1)]
            self.rows[1 + most // 2 : -(most // 2)] = [gap]

    def text(self) -> str:
        rows = [[_printable(cell) for cell in row] for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows if widths else []:
            start = "  " + "".join(map(str.ljust, row[:-1], [each + 2 for each in widths]))
            last = textwrap.wrap(row[-1], max(_WIDTH - len(start), _WIDTH // 2))
            lines.append((start + ("\n" + " " * len(start)).join(last)).rstrip())
        return "\n".join(lines)

    def html(self) -> str:
        def line(tag: str, row: Sequence[str]) -> str:
            cells = (f'<{tag} style="text-align:left">{_escaped(cell)}</{tag}>' for cell in row)
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line("td", row) for row in self.rows[1:])
        head = line("th", self.rows[0])
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>" if body else ""


Block = Paragraph | Numbers | Table
Blocks = Callable[[Shown], Iterable[Block]]


def shows(kind: type[Shown]) -> Callable[[Blocks[Shown]], Blocks[Shown]]:
    """Gives a class its `repr` and its HTML, from a function that lists its blocks."""

    def register(blocks: Blocks[Shown]) -> Blocks[Shown]:
        def as_text(value: Shown) -> str:
            return "\n".join(filter(None, (block.text() for block in blocks(value))))

        def as_html(value: Shown) -> str:
            # Without these classes, MathJax would typeset a name that has dollar signs.
            inside = "".join(block.html() for block in blocks(value))
            return f'<div class="tex2jax_ignore mathjax_ignore">{inside}</div>'

        for name, method in (("__repr__", as_text), ("_repr_html_", as_html)):
            setattr(kind, name, method)
        return blocks

    return register


def brief(value: Any) -> str:
    if isinstance(value, list | tuple) and len(value) > _MOST_ITEMS:
        return f"[{value[0]!r}, and {len(value) - 1} more]"
    return repr(value)


@dataclasses.dataclass(frozen=True)
class Record:
    """A result. Its `repr` shortens long lists."""

    def __repr__(self) -> str:
        names = (field.name for field in dataclasses.fields(self))
        inside = ", ".join(f"{name}={brief(getattr(self, name))}" for name in names)
        return f"{type(self).__name__}({inside})"
