"""Common forms of digits that the data's writers hardly used, drawn as the page draws them."""

from itertools import pairwise

import torch
from torch import Tensor

Stroke = list[tuple[float, float]]

# A label and its strokes, with x to the right and y down, both from -1 to 1.
STYLES: list[tuple[int, list[Stroke]]] = [
    (4, [[(-0.8, -1), (-1, 0.1), (1, 0.1)], [(0.6, -1), (0.6, 1)]]),
    (4, [[(-1, -1), (-1, -0.1), (1, -0.1)], [(1, -1), (0.9, 1)]]),
    (1, [[(-0.8, -0.5), (0, -1), (0, 1)], [(-1, 1), (1, 1)]]),
]

# As in web/src/components/pad/rasterize.ts, in dots of a 32 by 32 bitmap.
HALF_PATH = (8.0, 13.5)
INKED_DOTS = 310
WOBBLE = (0.15, 0.08)


def _distance(dots: Tensor, start: Tensor, end: Tensor) -> Tensor:
    along = end - start
    share = ((dots - start) @ along / (along @ along)).clamp(0, 1)
    return (start + share[:, None] * along - dots).square().sum(dim=1).sqrt()


def _draw(strokes: list[Stroke]) -> Tensor:
    centres = torch.arange(32) - 15.5
    dots = torch.cartesian_prod(centres, centres).flip(1)
    distances = []
    for stroke in strokes:
        points = torch.tensor(stroke) + torch.tensor(WOBBLE) * (2 * torch.rand(len(stroke), 2) - 1)
        path = points * torch.tensor(HALF_PATH)
        distances += [_distance(dots, start, end) for start, end in pairwise(path)]
    inked = torch.zeros(len(dots))
    inked[torch.stack(distances).amin(dim=0).argsort(stable=True)[:INKED_DOTS]] = 1
    return inked.view(8, 4, 8, 4).sum(dim=(1, 3)).flatten()


def pen_digits(copies: int) -> tuple[Tensor, Tensor]:
    """Pixels from 0 to 16, and labels, for so many unsteady copies of each style."""
    drawn = STYLES * copies
    pixels = torch.stack([_draw(strokes) for _, strokes in drawn])
    return pixels, torch.tensor([label for label, _ in drawn])
